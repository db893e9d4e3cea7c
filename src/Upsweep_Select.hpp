#pragma once

#include <upsweep/algorithm/select.hpp>
