cdef class Rasteriser:
    cdef Mesh mesh
    cdef object arrays

    def __cinit__(self, const float[:, ::1] columns, const int32_t[:, ::1] faces, const int32_t[:, ::1] wires):
        cdef Py_ssize_t i, vertices = columns.shape[1]
        cdef uint32_t highest = 0
        require(columns.shape[0] == faces.shape[1] == 3 and wires.shape[1] == 2 and vertices % 16 == 0)
        self.arrays = columns, faces, wires
        self.mesh = Mesh(&columns[0, 0], &faces[0, 0], &wires[0, 0], vertices, faces.shape[0], wires.shape[0])
        for i in range(3 * faces.shape[0]):
            highest = max(highest, <uint32_t>self.mesh.faces[i])
        for i in range(2 * wires.shape[0]):
            highest = max(highest, <uint32_t>self.mesh.wires[i])
        require(highest < vertices < 1 << 31)

    def draw(self, const float[:, ::1] camera, int border, float least, float span, float setback, float[:, ::1] depth):
        """Returns the pixels in one unit, and the x and y at the middle of the picture."""
        cdef float[3] fit
        cdef Framing framing = Framing(depth.shape[0], border, least, span, setback)
        require(camera.shape[0] == camera.shape[1] == 3 and 16 <= depth.shape[0] == depth.shape[1] <= 1 << 15)
        with nogil:
            kernels.rasterise(self.mesh, &camera[0, 0], framing, &depth[0, 0], fit)
        return fit[0], fit[1], fit[2]
