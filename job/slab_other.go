//go:build !linux

package job

func newSlab(rows int) []Job { return make([]Job, rows) }
