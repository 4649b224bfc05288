"""ERiC, the tax administration's C library, which the operator supplies. It only ever runs in a process of its own."""
