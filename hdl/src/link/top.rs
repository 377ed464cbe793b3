//! The top level, the same for every board.

/// Defines `Top` from the `Array` in scope, which has these const generics.
macro_rules! top {
    (<$($size:ident),*>) => {
        /// The link and the engines. `reset` may be asynchronous, but must last two cycles.
        #[derive(LogicBlock)]
        pub struct Top<$(const $size: usize),*> {
            pub clock: Signal<In, Clock>,
            pub reset: Signal<In, bool>,
            pub receive: Signal<In, bool>,
            pub transmit: Signal<Out, bool>,
            pub led: Signal<Out, bool>,
            synchroniser: $crate::delay::Delay<bool>,
            link: Link,
            array: Array<$($size),*>,
        }

        impl<$(const $size: usize),*> Top<$($size),*> {
            pub fn new(link: Link, array: Array<$($size),*>) -> Self {
                Self {
                    clock: Signal::default(),
                    reset: Signal::default(),
                    receive: Signal::default(),
                    transmit: Signal::default(),
                    led: Signal::default(),
                    synchroniser: $crate::delay::Delay::new(2),
                    link,
                    array,
                }
            }
        }

        impl<$(const $size: usize),*> Logic for Top<$($size),*> {
            #[hdl_gen]
            fn update(&mut self) {
                clock!(self, clock, synchroniser, link, array);
                self.synchroniser.d.next = self.reset.val();
                self.link.reset.next = self.synchroniser.q.val();
                self.link.receive.next = self.receive.val();
                self.link.returned.next = self.array.returned.val();
                self.array.incoming.next = self.link.outgoing.val();
                self.transmit.next = self.link.transmit.val();
                self.led.next = self.link.led.val();
            }
        }
    };
}
pub(crate) use top;
