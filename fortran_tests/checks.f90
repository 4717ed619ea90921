! What the Fortran tests share. Each check prints one line of TAP.
module checks
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    use, intrinsic :: iso_c_binding, only: c_char, c_int64_t, c_null_char
    implicit none
    private
    public :: check, check_offloaded, counter, finish, nan, same

    interface
        integer(c_int64_t) function blaslift_counter(routine, key) bind(c)
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: routine(*), key(*)
        end function
    end interface

    integer :: checks_done = 0, failures = 0

contains

    subroutine check(name, passed)
        character(*), intent(in) :: name
        logical, intent(in) :: passed

        checks_done = checks_done + 1
        if (.not. passed) failures = failures + 1
        print '(2a, i0, 2a)', trim(merge('ok    ', 'not ok', passed)), ' ', checks_done, ' - ', name
    end subroutine

    ! The CPU would pass too, so this also asks that the backend delivered every call of the routine.
    subroutine check_offloaded(routine, name, passed)
        character(*), intent(in) :: routine, name
        logical, intent(in) :: passed
        integer :: on_gpu, on_cpu

        on_gpu = counter(routine, 'gpu')
        on_cpu = counter(routine, 'cpu')
        call check(routine//': '//name, passed .and. on_gpu > 0 .and. on_cpu == 0)
        if (on_gpu < 1 .or. on_cpu /= 0) print '(2(a, i0))', '# on the GPU ', on_gpu, ', CPU ', on_cpu
    end subroutine

    integer function counter(routine, key)
        character(*), intent(in) :: routine, key

        counter = int(blaslift_counter(routine//c_null_char, key//c_null_char))
    end function

    ! Equal within rounding. A NaN is equal to nothing.
    logical function same(got, expected)
        real, intent(in) :: got(:)
        integer, intent(in) :: expected(:)

        same = size(got) == size(expected)
        if (same) same = all(abs(got - expected) <= 4*epsilon(got)*max(1, abs(expected)))
    end function

    real function nan()
        nan = ieee_value(nan, ieee_quiet_nan)
    end function

    subroutine finish()
        print '(a, i0)', '1..', checks_done
        if (failures > 0) stop 1
    end subroutine

end module
