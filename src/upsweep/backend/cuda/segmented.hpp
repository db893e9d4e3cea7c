#pragma once

#include <upsweep/backend/cuda/bounds.hpp>
#include <upsweep/backend/cuda/runs.hpp>
