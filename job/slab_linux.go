package job

import (
	"syscall"
	"unsafe"
)

// newSlab returns room for rows, and asks for huge pages under it. Faulting it in
// by small ones takes longer than parsing the jobs that fill it.
func newSlab(rows int) []Job {
	slab := make([]Job, rows)
	if size := rows * int(unsafe.Sizeof(Job{})); size >= 2<<20 {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&slab[0])), size), syscall.MADV_HUGEPAGE) // only a hint
	}
	return slab
}
