/* Bins particles, which are structures, by their cell, from C. */
#include <psort/psort.h>
#include <stdio.h>

enum { count = 1000, cells = 16 };

struct particle {
  double x;
  int32_t id;
};

int main(void) {
  static struct particle particles[count];
  static int32_t cell[count];
  int32_t start[cells + 1];
  for (int i = 0; i < count; ++i) {
    particles[i] = (struct particle){.x = i * 37 % 160 / 10.0, .id = i};
    cell[i] = (int32_t)particles[i].x;
  }

  const psort_array starts = psort_vector(start, PSORT_INT32, cells + 1);
  const psort_array bins = psort_vector(cell, PSORT_INT32, count);
  const psort_array values = psort_structures(particles, sizeof *particles, count);
  if (psort_bin_by_key(NULL, &starts, &bins, &values, 1) != PSORT_OK) {
    fprintf(stderr, "%s\n", psort_error_message());
    return 1;
  }

  for (int c = 0; c < cells; ++c) {
    for (int i = start[c]; i < start[c + 1]; ++i) {
      if ((int)particles[i].x != c || (i > start[c] && particles[i].id <= particles[i - 1].id)) return 1;
    }
  }
  printf("%d particles are in their cells\n", start[cells]);
  return start[cells] == count ? 0 : 1;
}
