// All of TriSpike.
#pragma once

#include <trispike/analysis.hpp>
#include <trispike/elliptic.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/in_kernel.hpp>
#include <trispike/matrix.hpp>
#include <trispike/multiply.hpp>
#include <trispike/options.hpp>
#include <trispike/plan.hpp>
#include <trispike/solve.hpp>
#include <trispike/status.hpp>
