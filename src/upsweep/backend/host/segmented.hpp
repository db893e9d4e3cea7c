#pragma once

#include <upsweep/backend/host/bounds.hpp>
#include <upsweep/backend/host/runs.hpp>
