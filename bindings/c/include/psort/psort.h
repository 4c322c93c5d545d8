/* psort for C and for other languages. Arrays and their types are described at run time. Each function keeps the
 * contract of its C++ namesake, returns a status, and lets no exception out. A pointer to a policy may be NULL for the
 * defaults. */
#ifndef PSORT_PSORT_H
#define PSORT_PSORT_H
/* NOLINTBEGIN(modernize-*,performance-enum-size): this is C */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum psort_status { PSORT_OK, PSORT_FAILED, PSORT_NO_MEMORY } psort_status;

typedef enum psort_type {
  PSORT_BYTES, /* Any other value, of `element_bytes`. */
  PSORT_INT8,
  PSORT_INT16,
  PSORT_INT32,
  PSORT_INT64,
  PSORT_UINT8,
  PSORT_UINT16,
  PSORT_UINT32,
  PSORT_UINT64,
  PSORT_FLOAT16,
  PSORT_BFLOAT16,
  PSORT_FLOAT32,
  PSORT_FLOAT64,
  PSORT_COMPLEX64, /* The complex types are values, which can be summed. */
  PSORT_COMPLEX128
} psort_type;

typedef enum psort_direction {
  PSORT_ASCENDING,
  PSORT_DESCENDING,
  PSORT_NANS_THEN_DESCENDING /* Only for psort_select_k. In the other two, NaNs go last. */
} psort_direction;

typedef struct psort_array {
  void* data;
  psort_type type;
  int rank; /* 1 to 3. The first dimension has the elements, or the rows. */
  int64_t extent[3];
  int64_t stride[3]; /* In bytes. */
  size_t element_bytes;
  psort_direction direction;        /* Of keys. */
  const struct psort_array* source; /* If it is set, it is only read, and the result goes to this array. */
} psort_array;

/* By default, data that the host cannot read is on the device. Naming the side saves a system call. */
typedef enum psort_side { PSORT_ANY_SIDE, PSORT_ON_HOST, PSORT_ON_DEVICE } psort_side;

/* All zeros are the defaults. */
typedef struct psort_policy {
  psort_side side;
  int is_queued; /* If so, a call on the device is queued on `stream`, which may be NULL, and does not wait. */
  void* stream;
  int has_device; /* If so, the call runs on `device`, and otherwise on that of the stream or of the data. */
  int device;
  int threads; /* On the host; 0 for as many as OpenMP would take. */
  int base;    /* 0 or 1: where indices, offsets, positions and bins count from. */
  /* If they are set, temporary memory comes from these. `allocate` may return NULL. */
  void* (*allocate)(void* pool, size_t bytes, void* stream);
  void (*deallocate)(void* pool, void* block, size_t bytes, void* stream);
  void* pool;
} psort_policy;

/* What a fold reports. The arrays may be NULL. */
typedef struct psort_runs {
  int64_t count;                 /* Set unless `count_into` receives it, in which case the call need not wait. */
  const psort_array* count_into; /* One integer. */
  const psort_array* starts;     /* Where each run began in sorted order, and the end. */
  const psort_array* ids;        /* The run of each element of the input. */
  const psort_array* order;      /* That of the sort. */
} psort_runs;

psort_array psort_vector(void* data, psort_type type, int64_t length);
/* Row-major. */
psort_array psort_matrix(void* data, psort_type type, int64_t rows, int64_t columns);
psort_array psort_structures(void* data, size_t element_bytes, int64_t length);

/* Several keys compare by the first, its ties by the second, and so on. Keys of rank 2 are sorted row by row. `order`
 * may be NULL in psort_sort_by_key. */
psort_status psort_sort(const psort_policy* policy, const psort_array* keys);
psort_status psort_sort_by_key(const psort_policy* policy, const psort_array* keys, int key_count,
                               const psort_array* values, int value_count, const psort_array* order);
psort_status psort_argsort(const psort_policy* policy, const psort_array* keys, int key_count,
                           const psort_array* order);
psort_status psort_segmented_sort(const psort_policy* policy, const psort_array* offsets, const psort_array* keys,
                                  int key_count, const psort_array* values, int value_count);
psort_status psort_permute(const psort_policy* policy, const psort_array* order, const psort_array* values,
                           int value_count);

psort_status psort_bin_by_key(const psort_policy* policy, const psort_array* offsets, const psort_array* bins,
                              const psort_array* values, int value_count);
psort_status psort_argsort_bins(const psort_policy* policy, const psort_array* offsets, const psort_array* bins,
                                const psort_array* order);

/* The values are numbers, of rank 1 or 2, and are summed. */
psort_status psort_sort_reduce_by_key(const psort_policy* policy, const psort_array* keys, int key_count,
                                      const psort_array* values, psort_runs* runs);
psort_status psort_sort_unique(const psort_policy* policy, const psort_array* keys, int key_count, psort_runs* runs);

/* These take rank 1, or rows. */
psort_status psort_select_k(const psort_policy* policy, const psort_array* keys, const psort_array* out_keys,
                            const psort_array* out_indices);
psort_status psort_lower_bound(const psort_policy* policy, const psort_array* keys, const psort_array* queries,
                               const psort_array* positions);
psort_status psort_upper_bound(const psort_policy* policy, const psort_array* keys, const psort_array* queries,
                               const psort_array* positions);

psort_status psort_wait(const psort_policy* policy);
psort_status psort_release_memory(void);
/* Of this thread's last call that failed. It is valid until the next one that fails. */
const char* psort_error_message(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,performance-enum-size) */
#endif
