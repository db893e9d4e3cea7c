#pragma once

#include <upsweep/container/sparse_map.hpp>
