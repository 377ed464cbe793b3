//! Any number of engines on one bus. No signal reaches more than one engine, so their number
//! does not limit the clock.

/// Defines `Array` from the `Station` in scope, which has these const generics.
macro_rules! array {
    (<$($size:ident),*>) => {
        /// The stations in a row. The bus takes one cycle for each, and one more to come back.
        #[derive(LogicBlock, Default)]
        pub struct Array<$(const $size: usize),*> {
            pub clock: Signal<In, Clock>,
            pub incoming: Signal<In, Bus>,
            pub returned: Signal<Out, Bus>,
            stations: Vec<Station<$($size),*>>,
            passing: Signal<Local, Bus>,
            tail: DFF<Bus>,
        }

        impl<$(const $size: usize),*> Array<$($size),*> {
            pub fn new(engines: impl Iterator<Item = Engine<$($size),*>>) -> Self {
                let stations = engines
                    .enumerate()
                    .map(|(number, engine)| Station::new(number, engine));
                Self {
                    stations: stations.collect(),
                    ..Self::default()
                }
            }
        }

        impl<$(const $size: usize),*> Logic for Array<$($size),*> {
            #[hdl_gen]
            fn update(&mut self) {
                clock!(self, clock, tail);
                self.passing.next = self.incoming.val();
                for station in 0..self.stations.len() {
                    self.stations[station].clock.next = self.clock.val();
                    self.stations[station].incoming.next = self.passing.val();
                    self.passing.next = self.stations[station].outgoing.val();
                }
                self.tail.d.next = self.passing.val();
                self.returned.next = self.tail.q.val();
            }
        }
    };
}
pub(crate) use array;
