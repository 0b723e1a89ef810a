/// @file
/// The elliptic integrals and the fields of coils for C99, over arrays on the host.
#ifndef TRISPIKE_TRISPIKE_ELLIPTIC_H
#define TRISPIKE_TRISPIKE_ELLIPTIC_H

#include <trispike/trispike.h>

#ifdef __cplusplus
extern "C" {
#endif

/// @defgroup c_elliptic Elliptic integrals and coils in C
/// The functions of @ref manual_elliptic and @ref manual_coils, on arrays in host memory.
///
/// Include `trispike/trispike_elliptic.h` and link to `TriSpike::c`. Each call uses Kokkos's host
/// threads, and returns with its results complete. All arrays of a call hold `float`, or all hold
/// `double`; the library must have been built for a scalar type of that precision. An input of rank 0 is
/// one number for all elements.
///
/// The inputs and the results of an elementwise function have equal extents, up to rank 4, and any strides. A
/// result may have rank 0, and may be one of the inputs, but must not otherwise overlap an argument.
///
/// The sums over many loops, segments or arcs take vectors as arrays with the extents (count, 3). Their
/// result must not overlap an input, and they cannot be called in an OpenMP parallel region.
/// @{

/// Evaluates trispike::comp_ellint_1() for each element.
/// @param k  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_1(const trispike_array* k, const trispike_array* result);

/// Evaluates trispike::comp_ellint_2() for each element.
/// @param k  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_2(const trispike_array* k, const trispike_array* result);

/// Evaluates trispike::comp_ellint_12() for each element.
/// @param k  The input.
/// @param first_kind, second_kind  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_12(const trispike_array* k, const trispike_array* first_kind,
                            const trispike_array* second_kind);

/// Evaluates trispike::comp_ellint_3() for each element.
/// @param k, nu  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_3(const trispike_array* k, const trispike_array* nu, const trispike_array* result);

/// Evaluates trispike::comp_ellint_1_kc() for each element.
/// @param kc  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_1_kc(const trispike_array* kc, const trispike_array* result);

/// Evaluates trispike::comp_ellint_2_kc() for each element.
/// @param kc  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_2_kc(const trispike_array* kc, const trispike_array* result);

/// Evaluates trispike::comp_ellint_12_kc() for each element.
/// @param kc  The input.
/// @param first_kind, second_kind  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_12_kc(const trispike_array* kc, const trispike_array* first_kind,
                               const trispike_array* second_kind);

/// Evaluates trispike::comp_ellint_3_kc() for each element.
/// @param kc, nu  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_3_kc(const trispike_array* kc, const trispike_array* nu,
                              const trispike_array* result);

/// Evaluates trispike::comp_ellint_1_m() for each element.
/// @param m  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_1_m(const trispike_array* m, const trispike_array* result);

/// Evaluates trispike::comp_ellint_2_m() for each element.
/// @param m  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_2_m(const trispike_array* m, const trispike_array* result);

/// Evaluates trispike::comp_ellint_12_m() for each element.
/// @param m  The input.
/// @param first_kind, second_kind  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_12_m(const trispike_array* m, const trispike_array* first_kind,
                              const trispike_array* second_kind);

/// Evaluates trispike::comp_ellint_1_derivative() for each element.
/// @param k  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_1_derivative(const trispike_array* k, const trispike_array* result);

/// Evaluates trispike::comp_ellint_2_derivative() for each element.
/// @param k  The input.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_comp_ellint_2_derivative(const trispike_array* k, const trispike_array* result);

/// Evaluates trispike::cel() for each element.
/// @param kc, p, a, b  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_cel(const trispike_array* kc, const trispike_array* p, const trispike_array* a,
                 const trispike_array* b, const trispike_array* result);

/// Evaluates trispike::ellint_1() for each element.
/// @param k, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_1(const trispike_array* k, const trispike_array* phi, const trispike_array* result);

/// Evaluates trispike::ellint_2() for each element.
/// @param k, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_2(const trispike_array* k, const trispike_array* phi, const trispike_array* result);

/// Evaluates trispike::ellint_3() for each element.
/// @param k, nu, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_3(const trispike_array* k, const trispike_array* nu, const trispike_array* phi,
                      const trispike_array* result);

/// Evaluates trispike::ellint_1_m() for each element.
/// @param m, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_1_m(const trispike_array* m, const trispike_array* phi, const trispike_array* result);

/// Evaluates trispike::ellint_2_m() for each element.
/// @param m, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_2_m(const trispike_array* m, const trispike_array* phi, const trispike_array* result);

/// Evaluates trispike::ellint_3_m() for each element.
/// @param m, nu, phi  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_3_m(const trispike_array* m, const trispike_array* nu, const trispike_array* phi,
                        const trispike_array* result);

/// Evaluates trispike::ellint_rf() for each element.
/// @param x, y, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_rf(const trispike_array* x, const trispike_array* y, const trispike_array* z,
                       const trispike_array* result);

/// Evaluates trispike::ellint_rd() for each element.
/// @param x, y, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_rd(const trispike_array* x, const trispike_array* y, const trispike_array* z,
                       const trispike_array* result);

/// Evaluates trispike::ellint_rj() for each element.
/// @param x, y, z, p  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_rj(const trispike_array* x, const trispike_array* y, const trispike_array* z,
                       const trispike_array* p, const trispike_array* result);

/// Evaluates trispike::ellint_rc() for each element.
/// @param x, y  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_ellint_rc(const trispike_array* x, const trispike_array* y, const trispike_array* result);

/// Evaluates trispike::current_loop_field() for each element.
/// @param radius, current, r, z  The inputs.
/// @param radial, axial  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_current_loop_field(const trispike_array* radius, const trispike_array* current,
                                const trispike_array* r, const trispike_array* z,
                                const trispike_array* radial, const trispike_array* axial);

/// Evaluates trispike::current_loop_field_gradient() for each element.
/// @param radius, current, r, z  The inputs.
/// @param radial_dr, radial_dz, axial_dr, axial_dz  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_current_loop_field_gradient(const trispike_array* radius, const trispike_array* current,
                                         const trispike_array* r, const trispike_array* z,
                                         const trispike_array* radial_dr, const trispike_array* radial_dz,
                                         const trispike_array* axial_dr, const trispike_array* axial_dz);

/// Evaluates trispike::current_loop_flux() for each element.
/// @param radius, current, r, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_current_loop_flux(const trispike_array* radius, const trispike_array* current,
                               const trispike_array* r, const trispike_array* z,
                               const trispike_array* result);

/// Evaluates trispike::current_loop_vector_potential() for each element.
/// @param radius, current, r, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_current_loop_vector_potential(const trispike_array* radius, const trispike_array* current,
                                           const trispike_array* r, const trispike_array* z,
                                           const trispike_array* result);

/// Evaluates trispike::coaxial_loops_inductance() for each element.
/// @param first_radius, second_radius, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_coaxial_loops_inductance(const trispike_array* first_radius, const trispike_array* second_radius,
                                      const trispike_array* z, const trispike_array* result);

/// Evaluates trispike::coaxial_loops_force() for each element.
/// @param first_radius, first_current, second_radius, second_current, z  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_coaxial_loops_force(const trispike_array* first_radius, const trispike_array* first_current,
                                 const trispike_array* second_radius, const trispike_array* second_current,
                                 const trispike_array* z, const trispike_array* result);

/// Evaluates trispike::solenoid_field() for each element.
/// @param radius, length, current, r, z  The inputs.
/// @param radial, axial  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_solenoid_field(const trispike_array* radius, const trispike_array* length,
                            const trispike_array* current, const trispike_array* r, const trispike_array* z,
                            const trispike_array* radial, const trispike_array* axial);

/// Evaluates trispike::thick_coil_field() for each element.
/// @param inner_radius, outer_radius, length, current, r, z  The inputs.
/// @param radial, axial  The results.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_thick_coil_field(const trispike_array* inner_radius, const trispike_array* outer_radius,
                              const trispike_array* length, const trispike_array* current,
                              const trispike_array* r, const trispike_array* z, const trispike_array* radial,
                              const trispike_array* axial);

/// Evaluates trispike::current_loop_inductance() for each element.
/// @param radius, wire_radius  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_current_loop_inductance(const trispike_array* radius, const trispike_array* wire_radius,
                                     const trispike_array* result);

/// Evaluates trispike::solenoid_inductance() for each element.
/// @param radius, length, turns  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_solenoid_inductance(const trispike_array* radius, const trispike_array* length,
                                 const trispike_array* turns, const trispike_array* result);

/// Evaluates trispike::thick_coil_inductance() for each element.
/// @param inner_radius, outer_radius, length, turns  The inputs.
/// @param result  The result.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_thick_coil_inductance(const trispike_array* inner_radius, const trispike_array* outer_radius,
                                   const trispike_array* length, const trispike_array* turns,
                                   const trispike_array* result);

/// Sums the elements' fields, as trispike::coil_field() does.
/// @param centres, axes  A vector for each element.
/// @param radii, currents  A number for each element, or one for all.
/// @param points  The points.
/// @param field  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_coil_field(const trispike_array* centres, const trispike_array* axes,
                        const trispike_array* radii, const trispike_array* currents,
                        const trispike_array* points, const trispike_array* field, const trispike_array* own);

/// Sums the elements' vector potentials, as trispike::coil_vector_potential() does.
/// @param centres, axes  A vector for each element.
/// @param radii, currents  A number for each element, or one for all.
/// @param points  The points.
/// @param potential  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_coil_vector_potential(const trispike_array* centres, const trispike_array* axes,
                                   const trispike_array* radii, const trispike_array* currents,
                                   const trispike_array* points, const trispike_array* potential,
                                   const trispike_array* own);

/// Sums the elements' fields, as trispike::wire_field() does.
/// @param starts, ends  A vector for each element.
/// @param currents  A number for each element, or one for all.
/// @param points  The points.
/// @param field  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_wire_field(const trispike_array* starts, const trispike_array* ends,
                        const trispike_array* currents, const trispike_array* points,
                        const trispike_array* field, const trispike_array* own);

/// Sums the elements' vector potentials, as trispike::wire_vector_potential() does.
/// @param starts, ends  A vector for each element.
/// @param currents  A number for each element, or one for all.
/// @param points  The points.
/// @param potential  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_wire_vector_potential(const trispike_array* starts, const trispike_array* ends,
                                   const trispike_array* currents, const trispike_array* points,
                                   const trispike_array* potential, const trispike_array* own);

/// Sums the elements' fields, as trispike::arc_field() does.
/// @param centres, axes, starts  A vector for each element.
/// @param angles, currents  A number for each element, or one for all.
/// @param points  The points.
/// @param field  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_arc_field(const trispike_array* centres, const trispike_array* axes,
                       const trispike_array* starts, const trispike_array* angles,
                       const trispike_array* currents, const trispike_array* points,
                       const trispike_array* field, const trispike_array* own);

/// Sums the elements' vector potentials, as trispike::arc_vector_potential() does.
/// @param centres, axes, starts  A vector for each element.
/// @param angles, currents  A number for each element, or one for all.
/// @param points  The points.
/// @param potential  Receives a vector for each point.
/// @param own  NULL, or for each point the integer index of an element that it leaves out.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_arc_vector_potential(const trispike_array* centres, const trispike_array* axes,
                                  const trispike_array* starts, const trispike_array* angles,
                                  const trispike_array* currents, const trispike_array* points,
                                  const trispike_array* potential, const trispike_array* own);

/// @}

#ifdef __cplusplus
}
#endif
#endif
