! Every kind of argument that a Fortran compiler passes to the BLAS arrives as it was meant.
program calling_convention
    use, intrinsic :: iso_fortran_env, only: real64
    use checks, only: check_offloaded, finish, same
    implicit none
    external :: cgbmv, csscal, dgbtrf, dgbtrs, sgbmv, sscal, stbsv, strsm, strsv, zscal

    ! The matrix (1 2 0; 3 4 5; 0 6 7). A constant lies in read-only memory.
    real, parameter :: band(3, 3) = reshape([-99, 1, 3, 2, 4, 6, 5, 7, -99], [3, 3])
    real, parameter :: triangle(2, 2) = reshape([2, -99, 1, 4], [2, 2])

    call character_arguments()
    call sections_and_increments()
    call complex_scalars()
    call integer_arrays_and_results()
    call finish()

contains

    subroutine character_arguments()
        character(*), parameter :: letters = 'xUTNx'
        real :: y(3), x(2)

        call sgbmv('No transpose', 3, 3, 1, 1, 1.0, band, 3, [1.0, 1.0, 1.0], 1, 0.0, y, 1)
        call check_offloaded('sgbmv', 'a word for a letter, and constant arrays', same(y, [3, 12, 13]))
        call sgbmv('t', 3, 3, 1, 1, 1.0, band, 3, [1.0, 1.0, 1.0], 1, 0.0, y, 1)
        call check_offloaded('sgbmv', 'a lower-case letter', same(y, [4, 12, 12]))

        x = [6, 12]
        call stbsv('upper', 'no', 'Non', 2, 0, [2.0, 3.0], 1, x, 1)
        call check_offloaded('stbsv', 'three hidden lengths that differ', same(x, [3, 4]))
        x = [2, 9]
        call strsv(letters(2:2), letters(3:3), letters(4:4), 2, triangle, 2, x, 1)
        call check_offloaded('strsv', 'substrings with no terminator', same(x, [1, 2]))
        x = [2, 4]
        call strsm('Left', 'Upper', 'No transpose', 'Non-unit', 2, 1, 2.0, triangle, 2, x, 2)
        call check_offloaded('strsm', 'four hidden lengths', same(x, [1, 2]))
    end subroutine

    subroutine sections_and_increments()
        real :: grid(2, 3), y(6)

        grid = reshape([1, 2, 3, 4, 5, 6], shape(grid))
        call sscal(3, 10.0, grid(2, 1), 2)
        call check_offloaded('sscal', 'a row, given by its first element', &
                             same([grid], [1, 20, 3, 40, 5, 60]))
        call sscal(3, 2.0, grid(1, :), 1)
        call check_offloaded('sscal', 'a section that the compiler copies in and out', &
                             same([grid], [2, 20, 6, 40, 10, 60]))

        y = -1
        call sgbmv('N', 3, 3, 1, 1, 1.0, band, 3, [1.0, 2.0, 3.0], -1, 0.0, y, -2)
        call check_offloaded('sgbmv', 'negative increments', same(y, [19, -1, 22, -1, 7, -1]))
    end subroutine

    subroutine complex_scalars()
        complex :: y(2)
        complex(real64) :: z(2)

        y = (1, 1)
        call cgbmv('C', 2, 2, 0, 0, (0.0, 1.0), [(1.0, 2.0), (3.0, -1.0)], 1, &
                   [(1.0, 0.0), (0.0, 1.0)], 1, (2.0, -1.0), y, 1)
        call check_offloaded('cgbmv', 'complex alpha and beta', same([real(y), aimag(y)], [5, 0, 2, 0]))
        call csscal(2, 3.0, y, 1)
        call check_offloaded('csscal', 'a real alpha', same([real(y), aimag(y)], [15, 0, 6, 0]))

        z = [(1, 2), (3, 4)]
        call zscal(2, (0.0_real64, 1.0_real64), z, 1)
        call check_offloaded('zscal', 'a double complex alpha', &
                             same(real([real(z), aimag(z)]), [-2, -4, 1, 3]))
    end subroutine

    subroutine integer_arrays_and_results()
        real(real64) :: factors(4, 3), b(3)
        integer :: pivots(3), info(3)

        factors(1, :) = 0
        factors(2:, :) = band
        call dgbtrf(3, 3, 1, 1, factors, 4, pivots, info(1))
        b = [5, 26, 33]
        info = -99
        call dgbtrs('N', 3, 1, 1, 1, factors, 4, pivots, b, 3, info(2))
        call check_offloaded('dgbtrs', 'pivots', pivots(1) == 2 .and. same(real(b), [1, 2, 3]))
        call check_offloaded('dgbtrs', 'INFO is set, and nothing beside it', all(info == [-99, 0, -99]))
    end subroutine

end program
