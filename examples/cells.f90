! Bins particles by their cell, from Fortran.
program cells
  use psort
  implicit none
  integer, parameter :: n = 1000, last_cell = 16
  real :: x(3, n), mass(n)
  integer :: cell(n), start(last_cell + 1), c

  call random_number(x)
  mass = x(2, :)
  cell = 1 + int(last_cell * x(1, :))

  call psort_bin_by_key(start, cell, x, mass)

  do c = 1, last_cell
    if (any(1 + int(last_cell * x(1, start(c):start(c + 1) - 1)) /= c)) error stop "a particle is in the wrong cell"
  end do
  if (start(1) /= 1 .or. start(last_cell + 1) /= n + 1 .or. any(mass /= x(2, :))) error stop "a particle is lost"
  print *, n, "particles are in their cells"
end program
