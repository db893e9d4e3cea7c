#pragma once

#include <upsweep/algorithm/runs.hpp>
