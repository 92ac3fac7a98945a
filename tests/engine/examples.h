// Seeded networks and pictures, and ways to compare what engines make of them.
#pragma once

#include "core/random.h"
#include "engine/engine.h"

namespace arsl {

// Noise over smooth waves, different for each index.
Pictures example_pictures(size_t count, size_t first = 0);

// Random weights, with biases and batch-norm statistics that are far from doing nothing.
Network with_weights(const Graph& graph, uint64_t seed = 0);

// A few random blocks that between them use every operation, with maps and a dense head as outputs.
Graph random_graph(uint64_t seed, int size);

std::vector<Tensor> run_libtorch(const Network& network, int size, const Pictures& pictures);
std::vector<Tensor> run_cpu(const Network& network, int size, const Pictures& pictures,
                            Precision precision = Precision::f32);

// The largest difference, as a share of the largest expected value. Infinite for a NaN or another shape.
double relative_error(const Tensor& actual, const Tensor& expected);

// Over the pictures.
double lowest_cosine(const Tensor& actual, const Tensor& expected);

}  // namespace arsl
