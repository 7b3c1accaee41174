/*
 * What the two models are written in. A model defines check(), and ends each process with END.
 *
 * A step waits for its guard, and then nothing interrupts it. Afterwards the properties are checked, and the process
 * goes on or is killed. Its name is that of the Go function that it stands for. The function calls protocol.Step with
 * the same name, and cmd/gobstopper/stops_test.go stops the real program there.
 */
#define TAKE(name, body) d_step { printf(name); printf("\n"); body; check() }
#define STEP(name, guard, body) atomic { (guard) -> TAKE(name, body); if :: skip :: goto ended fi }
#define LAST_STEP(name, guard, body) atomic { (guard) -> TAKE(name, body); goto ended }

/* What happens when a process ends or is killed. It is then left in place, since removing it would only add states. */
#define END(release) atomic { skip; ended: release }; end: false

/* A property is asserted through a variable, so that a violation is reported by its name. */
#define PROPERTY(name, holds) name = (holds); assert(name)
