! What the Fortran examples share: their command line, their clock and the form of their results.
module support
    use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
    implicit none
    private
    public :: argument, fail, print_result, seconds

contains

    ! The positive whole number at this position of the command line, if there is one.
    integer function argument(position, name, default)
        integer, intent(in) :: position, default
        character(*), intent(in) :: name
        character(64) :: text
        integer :: status

        argument = default
        if (command_argument_count() < position) return
        call get_command_argument(position, text)
        read (text, '(i64)', iostat=status) argument
        if (status /= 0 .or. argument < 1) &
            call fail(name//" must be a positive whole number, not '"//trim(text)//"'")
    end function

    subroutine fail(message)
        character(*), intent(in) :: message

        write (error_unit, '(a)') message
        stop 1
    end subroutine

    ! scripts/compare-programs.sh compares these lines.
    subroutine print_result(name, value)
        character(*), intent(in) :: name
        real(real64), intent(in) :: value

        print '(3a, es24.15e3)', 'result ', name, ' ', value
    end subroutine

    real(real64) function seconds()
        integer(int64) :: ticks, rate

        call system_clock(ticks, rate)
        seconds = real(ticks, real64)/rate
    end function

end module
