// Package protocol marks the places in the code that the models in proofs/spin speak of. A test stops the
// program at each, to kill it there or to let another process run, and so ties the models to the code that ships.
package protocol

// Waiting is what [Hook] is given while the program waits for another process's lock. It is no step of a model.
const Waiting = "waiting"

// Hook is nil except in a test, which sets it before any work begins.
var Hook func(name string)

// Step says that a step is about to be taken. name is the model's: the package and the function that take the
// step and, if that takes several, a colon and a word.
func Step(name string) {
	if Hook != nil {
		Hook(name)
	}
}
