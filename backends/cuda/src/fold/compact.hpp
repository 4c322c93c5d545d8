// Moving the first key of each run to the front, in place.
#pragma once

#include <psort/backends/cuda/fold_task.hpp>

namespace psort::detail::cuda {

// With a `coder`, the words are built-in keys, whose marks this also writes. Without, it reads the marks.
void keep_heads(const launcher& launch, const run_marks& marks, const integer_line& words, const run_count& count,
                const codec<u64>* coder);

// What sort_unique has in place of a folder.
folder keys_only_folder();

}  // namespace psort::detail::cuda
