# cython: language_level=3, auto_pickle=False
"""File mappings for the store; see mapping.hpp."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.exc cimport PyErr_SetFromErrno

cdef extern from "mapping.hpp" namespace "sbsr":
    cdef struct Region:
        pass
    Region* map_file(int descriptor, size_t size) except +
    const char* content_of(const Region* region)
    char last_byte(const Region* region)
    void unmap_file(Region* region)


@cython.final
cdef class MappedFile:
    """A read-only buffer over the first `size` bytes of a file, which may be closed afterwards."""

    cdef Region* region
    cdef Py_ssize_t size

    def __cinit__(self, int descriptor, Py_ssize_t size):
        self.size = size
        self.region = map_file(descriptor, size)
        if not self.region:
            PyErr_SetFromErrno(OSError)

    def __dealloc__(self):
        if self.region:
            unmap_file(self.region)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, <void*>content_of(self.region), self.size, 1, flags)


def intact(tuple files not None):
    """Whether no file ends in a zero, as one does once it has been truncated. It makes no system call."""
    cdef MappedFile file
    for file in files:
        if file is None or not last_byte(file.region):
            return False
    return True
