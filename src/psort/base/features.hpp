// An installed psort has its own copy of this header, which says how it was built. In a build tree, CMake passes that
// on the command line.
#pragma once
