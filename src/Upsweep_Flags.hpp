#pragma once

#include <upsweep/algorithm/flags.hpp>
