// The version of psort. CMake reads it from here.
#pragma once

#define PSORT_VERSION_MAJOR 0
#define PSORT_VERSION_MINOR 4
#define PSORT_VERSION_PATCH 0

// For comparisons: 0.2.0 is 200.
#define PSORT_VERSION (PSORT_VERSION_MAJOR * 10000 + PSORT_VERSION_MINOR * 100 + PSORT_VERSION_PATCH)
