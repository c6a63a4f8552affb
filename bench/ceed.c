// A mass or Laplace operator in libCEED, on a mesh that is given as arrays.
#include <ceed.h>
#include <ceed/jit-source/gallery/ceed-mass3dbuild.h>
#include <ceed/jit-source/gallery/ceed-massapply.h>
#include <ceed/jit-source/gallery/ceed-poisson3dapply.h>
#include <ceed/jit-source/gallery/ceed-poisson3dbuild.h>
#include <stdlib.h>

typedef struct {
  Ceed ceed;
  CeedOperator apply;
  CeedVector x, y;
} Peer;

// A basis at the points. On hexahedra it is libCEED's own, and `values` is null.
typedef struct {
  int per_cell, per_axis, count;
  const int *cells;
  const double *values, *gradients, *points;
} Space;

static CeedBasis basis_of(Ceed ceed, const Space *space, int components, int points, int lobatto,
                          const double *weights) {
  CeedBasis basis;
  if (space->values == NULL) {
    CeedBasisCreateTensorH1Lagrange(ceed, 3, components, space->per_axis, points,
                                    lobatto ? CEED_GAUSS_LOBATTO : CEED_GAUSS, &basis);
  } else {
    CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, components, space->per_cell, points, space->values,
                      space->gradients, space->points, weights, &basis);
  }
  return basis;
}

// `points` counts those along an axis of a hexahedron, or all in a tetrahedron. `coordinates` has a
// row for each axis.
Peer *peer_create(const char *resource, int laplace, int cell_count, const Space *dofs,
                  const Space *nodes, double *coordinates, int points, int lobatto,
                  const double *weights) {
  Peer *peer = calloc(1, sizeof(Peer));
  CeedInit(resource, &peer->ceed);
  Ceed ceed = peer->ceed;
  CeedBasis dof_basis = basis_of(ceed, dofs, 1, points, lobatto, weights);
  CeedBasis node_basis = basis_of(ceed, nodes, 3, points, lobatto, weights);
  CeedInt all_points;
  CeedBasisGetNumQuadraturePoints(dof_basis, &all_points);

  const int factors = laplace ? 6 : 1;
  const CeedSize stored = (CeedSize)factors * cell_count * all_points;
  CeedElemRestriction by_dof, by_node, by_point;
  CeedElemRestrictionCreate(ceed, cell_count, dofs->per_cell, 1, 1, dofs->count, CEED_MEM_HOST,
                            CEED_COPY_VALUES, dofs->cells, &by_dof);
  CeedElemRestrictionCreate(ceed, cell_count, nodes->per_cell, 3, nodes->count, 3 * nodes->count,
                            CEED_MEM_HOST, CEED_COPY_VALUES, nodes->cells, &by_node);
  CeedElemRestrictionCreateStrided(ceed, cell_count, all_points, factors, stored,
                                   CEED_STRIDES_BACKEND, &by_point);
  CeedVector positions, geometry;
  CeedVectorCreate(ceed, 3 * nodes->count, &positions);
  CeedVectorSetArray(positions, CEED_MEM_HOST, CEED_COPY_VALUES, coordinates);
  CeedVectorCreate(ceed, stored, &geometry);

  CeedQFunction at_points;
  CeedOperator setup;
  CeedQFunctionCreateInterior(ceed, 1, laplace ? Poisson3DBuild : Mass3DBuild,
                              laplace ? Poisson3DBuild_loc : Mass3DBuild_loc, &at_points);
  CeedQFunctionAddInput(at_points, "dx", 9, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(at_points, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(at_points, "geometry", factors, CEED_EVAL_NONE);
  CeedOperatorCreate(ceed, at_points, NULL, NULL, &setup);
  CeedQFunctionDestroy(&at_points);
  CeedOperatorSetField(setup, "dx", by_node, node_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(setup, "weights", CEED_ELEMRESTRICTION_NONE, node_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(setup, "geometry", by_point, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(setup, positions, geometry, CEED_REQUEST_IMMEDIATE);
  CeedOperatorDestroy(&setup);

  const CeedEvalMode mode = laplace ? CEED_EVAL_GRAD : CEED_EVAL_INTERP;
  CeedQFunctionCreateInterior(ceed, 1, laplace ? Poisson3DApply : MassApply,
                              laplace ? Poisson3DApply_loc : MassApply_loc, &at_points);
  CeedQFunctionAddInput(at_points, "u", laplace ? 3 : 1, mode);
  CeedQFunctionAddInput(at_points, "geometry", factors, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(at_points, "v", laplace ? 3 : 1, mode);
  CeedOperatorCreate(ceed, at_points, NULL, NULL, &peer->apply);
  CeedOperatorSetField(peer->apply, "u", by_dof, dof_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(peer->apply, "geometry", by_point, CEED_BASIS_NONE, geometry);
  CeedOperatorSetField(peer->apply, "v", by_dof, dof_basis, CEED_VECTOR_ACTIVE);
  CeedVectorCreate(ceed, dofs->count, &peer->x);
  CeedVectorCreate(ceed, dofs->count, &peer->y);

  CeedQFunctionDestroy(&at_points);
  CeedVectorDestroy(&positions);
  CeedVectorDestroy(&geometry);
  CeedElemRestrictionDestroy(&by_dof);
  CeedElemRestrictionDestroy(&by_node);
  CeedElemRestrictionDestroy(&by_point);
  CeedBasisDestroy(&dof_basis);
  CeedBasisDestroy(&node_basis);
  return peer;
}

void peer_apply(Peer *peer, double *x, double *y) {
  CeedVectorSetArray(peer->x, CEED_MEM_HOST, CEED_USE_POINTER, x);
  CeedVectorSetArray(peer->y, CEED_MEM_HOST, CEED_USE_POINTER, y);
  CeedOperatorApply(peer->apply, peer->x, peer->y, CEED_REQUEST_IMMEDIATE);
}

void peer_destroy(Peer *peer) {
  CeedVectorDestroy(&peer->x);
  CeedVectorDestroy(&peer->y);
  CeedOperatorDestroy(&peer->apply);
  CeedDestroy(&peer->ceed);
  free(peer);
}
