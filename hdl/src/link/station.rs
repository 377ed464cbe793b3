//! An engine's place on the bus.

/// Defines `Station` around the `Engine` and `Record` in scope. The engine has these const
/// generics, and tells the record what it finds through the port `$found` of each.
macro_rules! station {
    (<$($size:ident),*>, $found:ident) => {
        /// An engine with its record. It is idle, busy from an `open` round until a round passes in
        /// which the engine does nothing, then done until it is collected.
        ///
        /// The bus passes through with latency 1. Its `reset` makes the station idle.
        #[derive(LogicBlock, smart_default::SmartDefault)]
        pub struct Station<$(const $size: usize),*> {
            pub clock: Signal<In, Clock>,
            pub incoming: Signal<In, Bus>,
            pub outgoing: Signal<Out, Bus>,
            #[default($crate::constant(0))]
            number: Constant<Bits<7>>,
            bus: DFF<Bus>,
            selected: DFF<bool>,
            loading: DFF<bool>,
            busy: DFF<bool>,
            done: DFF<bool>,
            worked: DFF<bool>,
            opening: Signal<Local, bool>,
            handing_over: Signal<Local, bool>,
            step_bits: Signal<Local, Bits<4>>,
            engine: Engine<$($size),*>,
            record: Record,
        }

        impl<$(const $size: usize),*> Station<$($size),*> {
            pub fn new(number: usize, engine: Engine<$($size),*>) -> Self {
                Self {
                    number: $crate::constant(number),
                    engine,
                    ..Self::default()
                }
            }
        }

        impl<$(const $size: usize),*> Logic for Station<$($size),*> {
            #[hdl_gen]
            fn update(&mut self) {
                dff_setup!(self, clock, busy, done);
                clock!(self, clock, bus, selected, loading, worked, engine, record);
                self.bus.d.next = self.incoming.val();
                self.selected.d.next = self.incoming.val().engine == self.number.val();
                self.loading.d.next =
                    self.incoming.val().load && (self.incoming.val().engine == self.number.val());
                self.opening.next = self.loading.q.val() && self.bus.q.val().open;
                self.handing_over.next =
                    self.selected.q.val() && self.bus.q.val().collect && self.done.q.val();

                self.step_bits.next = self.bus.q.val().step_bits;
                self.engine.reset.next = self.bus.q.val().reset;
                self.engine.load.next = self.loading.q.val();
                self.engine.step.next.index = self.bus.q.val().step_index;
                self.engine.step.next.row = self.step_bits.val().get_bit(0);
                self.engine.step.next.column = self.step_bits.val().get_bit(1);
                self.engine.step.next.sum = self.step_bits.val().get_bit(2);
                self.engine.step.next.difference = self.step_bits.val().get_bit(3);
                self.record.bus.next = self.bus.q.val();
                self.record.open.next = self.opening.val();
                self.record.busy.next = self.busy.q.val();
                self.record.$found.next = self.engine.$found.val();

                self.worked.d.next = self.worked.q.val() || self.engine.working.val();
                if self.bus.q.val().round_end {
                    // The quiet round also gives the last findings time to reach the record.
                    self.busy.d.next = self.opening.val()
                        || (self.busy.q.val() && (self.worked.q.val() || self.engine.working.val()));
                    self.done.d.next = (self.done.q.val() && !self.handing_over.val())
                        || (self.busy.q.val() && !self.worked.q.val() && !self.engine.working.val());
                    self.worked.d.next = false;
                }
                if self.bus.q.val().reset {
                    self.busy.d.next = false;
                    self.done.d.next = false;
                }

                self.outgoing.next = self.bus.q.val();
                if self.handing_over.val() {
                    self.outgoing.next.serial = self.record.serial.val();
                    self.outgoing.next.record = true;
                    self.outgoing.next.idle = true;
                }
                if self.selected.q.val() && !self.busy.q.val() && !self.done.q.val() {
                    self.outgoing.next.idle = true;
                }
            }
        }
    };
}
pub(crate) use station;
