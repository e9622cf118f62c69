// Package released records what a release promises, and finds what a later version has lost of it.
//
// The record of a release is a folder of testdata/released, which [Record] writes:
//
//	api.txtar     the public packages, as Go declarations without bodies
//	commands.txt  each command, with its flags
//	keys.txtar    requests, each with the JSON keys, CSV columns or metrics of its answer
//	stored/       files that the release wrote
//	read.txtar    requests that read those files, each with the release's answer
//
// A record holds its own requests, so it is checked in the same way for ever. Each check returns a
// sentence for each loss. Additions are never a loss.
package released

// The parts of a record.
const (
	apiFile      = "api.txtar"
	commandsFile = "commands.txt"
	keysFile     = "keys.txtar"
	storedFolder = "stored"
	readFile     = "read.txtar"
)
