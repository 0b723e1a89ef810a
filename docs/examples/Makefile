# Builds the C and Fortran examples without CMake, in the current folder:
#   PKG_CONFIG_PATH=/prefix/lib/pkgconfig make -f /path/to/Makefile [compact_over_ranks]
VPATH := $(addprefix $(dir $(lastword $(MAKEFILE_LIST))),c fortran)
ifeq ($(origin FC),default)
  FC = gfortran
endif
MPIFC ?= mpifort
# The last flag lets a program find shared libraries that are not installed in the system's folders.
flags = $(shell pkg-config --cflags --libs $(1)) -Wl,-rpath,$(shell pkg-config --variable=libdir $(1))

all: heat_rods vertical_solve

heat_rods: heat_rods.c
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(call flags,trispike-c) -lm

vertical_solve: vertical_solve.f90
	$(FC) $(FFLAGS) $(LDFLAGS) -o $@ $< $(call flags,trispike-fortran)

compact_over_ranks: compact_over_ranks.f90
	$(MPIFC) $(FFLAGS) $(LDFLAGS) -o $@ $< $(call flags,trispike-fortran-mpi)
