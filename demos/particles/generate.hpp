// The C of a particle loop, as a coffee tree.
#pragma once

#include <gemcut/coffee.hpp>

/// The field is sampled at the whole numbers from `-reach` to `reach`.
constexpr int reach = 4;

/// Defines `Particle`, and `double forward(particles, count, field, steps, dt)` with its inverse
/// `backward`. Each returns the seconds that it took.
gemcut::coffee::Module particle_module();
