! The Fortran module, against answers that were worked out by hand.
program test_module
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use psort
  implicit none

  type :: particle
    real(real64) :: x
    integer :: id
    character(3) :: name
  end type

  call sorts()
  call sections()
  call components()
  call matrices()
  call bins()
  call folds()
  call selection_and_searches()
  call errors()

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    print *, "failed: ", what
    error stop 1
  end subroutine

  subroutine sorts()
    real :: a(5)
    integer(int8) :: major(4)
    integer(int64) :: order(5)
    integer :: minor(4), tag(4), none(0)

    a = [3., -1., 2., -1., 7.]
    call psort_argsort(a, order)
    call check(all(order == [2, 4, 3, 1, 5]), "argsort")
    call psort_permute(order, a)
    call check(all(a == [-1., -1., 2., 3., 7.]), "permute")
    call psort_sort(a, direction=psort_descending, policy=psort_policy(side=psort_on_host, threads=2))
    call check(all(a == [7., 3., 2., -1., -1.]), "descending")
    call psort_sort(none)

    major = int([2, -1, 2, -1], int8)
    minor = [5, 9, 4, 9]
    tag = [1, 2, 3, 4]
    call psort_sort_by_key(major, tag, keys2=minor)
    call check(all(tag == [2, 4, 3, 1]) .and. all(minor == [9, 9, 4, 5]), "two keys")

    call psort_segmented_sort([1, 3, 5], minor, tag, direction=psort_descending)
    call check(all(tag == [2, 4, 1, 3]), "segments")
  end subroutine

  subroutine sections()
    integer :: a(7)

    a = [7, 0, 5, 0, 6, 0, 1]
    call psort_sort(a(1::2))
    call check(all(a == [1, 0, 5, 0, 6, 0, 7]), "a stride")
    call psort_sort(a(7:1:-1))
    call check(all(a == [7, 6, 5, 1, 0, 0, 0]), "a negative stride")
  end subroutine

  subroutine components()
    type(particle), target :: p(3)
    real(real64), pointer :: x(:)
    integer, pointer :: id(:)
    integer :: key(3)

    p = [particle(2, 1, "two"), particle(3, 2, "thr"), particle(1, 3, "one")]
    call psort_sort_by_key(p%x, p%id)
    call check(all(p%id == [3, 1, 2]) .and. all(p%name == ["two", "thr", "one"]), "components")
    x => p%x
    id => p%id
    call psort_sort_by_key(id, x)
    call check(all(p%x == [2, 3, 1]), "pointers to components")
    call psort_sort(p%id, direction=psort_descending)
    call check(all(p%id == [3, 2, 1]) .and. all(p%x == [2, 3, 1]), "a later component")
    call psort_sort_by_key(p%id, p%id, stat=key(1))
    call check(key(1) == psort_failed, "components are no copies, so an overlap is seen")
    key = [3, 2, 1]
    call psort_sort_by_key(key, p)
    call check(all(p%name == ["one", "thr", "two"]), "whole structures")
    key = [2, 3, 1]
    call psort_sort_by_key(key, p%name)
    call check(all(p%name == ["two", "one", "thr"]), "a component whose size does not divide that of its structure")
  end subroutine

  subroutine matrices()
    integer :: m(2, 3), order(2, 3), key(3), by_last(2, 3), by_first(3, 2)

    m = reshape([6, 1, 4, 5, 3, 2], [2, 3])
    call psort_argsort(m, order, dim=2)
    call check(all(order == reshape([3, 1, 2, 3, 1, 2], [2, 3])), "argsort along 2")
    call psort_sort(m)
    call check(all(m == reshape([1, 6, 4, 5, 2, 3], [2, 3])), "along 1")

    key = [2, 3, 1]
    by_last = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    by_first = transpose(by_last)
    call psort_sort_by_key(key, by_last)
    key = [2, 3, 1]
    call psort_sort_by_key(key, by_first, value_dim=1)
    call check(all(by_last == reshape([5, 6, 1, 2, 3, 4], [2, 3])), "x(2, n)")
    call check(all(by_first == transpose(by_last)), "x(n, 2)")
  end subroutine

  subroutine bins()
    integer :: cell(5), starts(5), order(5), tag(5)

    cell = [4, 1, 4, 2, 1]
    call psort_argsort_bins(starts, cell, order)
    call check(all(order == [2, 5, 4, 1, 3]) .and. all(starts == [1, 3, 4, 4, 6]), "argsort_bins")
    tag = [1, 2, 3, 4, 5]
    starts = 0
    call psort_bin_by_key(starts, cell, tag)
    call check(all(tag == order) .and. all(cell == [1, 1, 2, 4, 4]) .and. all(starts == [1, 3, 4, 4, 6]), "bin_by_key")
  end subroutine

  subroutine folds()
    integer :: key(4), count
    integer(int64) :: long_count
    complex :: z(4)

    key = [8, 3, 8, 3]
    z = [(1, 2), (3, 4), (5, 6), (7, 8)]
    call psort_sort_reduce_by_key(key, z, count)
    call check(count == 2 .and. all(key(:2) == [3, 8]) .and. all(z(:2) == [(10, 12), (6, 8)]), "sums")
    key = [8, 3, 8, 1]
    call psort_sort_unique(key, long_count)
    call check(long_count == 3 .and. all(key(:3) == [1, 3, 8]), "unique")
  end subroutine

  subroutine selection_and_searches()
    real :: best(2)
    integer :: at(2)

    call psort_select_k([4., 9., 1., 9.], best, at, direction=psort_descending)
    call check(all(best == 9) .and. all(at == [2, 4]), "select_k")
    call psort_lower_bound([1, 3, 3, 5], [3, 6], at)
    call check(all(at == [2, 5]), "lower_bound")
    call psort_upper_bound([1, 3, 3, 5], [3, 0], at)
    call check(all(at == [4, 1]), "upper_bound")
  end subroutine

  subroutine errors()
    integer :: cell(3), starts(3), short(2), status

    cell = [2, 0, 1]
    short = 0
    call psort_bin_by_key(starts, cell, stat=status)
    call check(status == psort_failed .and. all(cell == [2, 0, 1]), "a bin below 1")
    call psort_sort_by_key(cell, short, stat=status)
    call check(status == psort_failed, "a short value")
    call check(index(psort_error_message(), "value 1") > 0, "its message")
    call psort_sort(cell, dim=2, stat=status)
    call check(status == psort_failed, "a missing dimension")
    call psort_sort(cell, stat=status)
    call check(status == psort_ok, "a call after errors")
  end subroutine
end program
