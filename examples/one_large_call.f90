! A program whose only BLAS call is one large dgemm, so that nothing is known before it and nothing
! can be reused after it.
!
! Usage: one_large_call [ORDER]
program one_large_call
    use, intrinsic :: iso_fortran_env, only: real64
    use support, only: argument, print_result
    implicit none
    external :: dgemm

    real(real64), parameter :: one = 1, zero = 0
    real(real64), allocatable :: a(:, :), square(:, :), wave(:)
    integer :: n, j

    n = argument(1, 'ORDER', 16384)

    allocate (a(n, n), square(n, n), wave(2*n))
    do j = 1, 2*n
        wave(j) = 1 + sin(real(j, real64))
    end do
    do j = 1, n
        a(:, j) = wave(j:j + n - 1)/j
    end do
    call dgemm('N', 'N', n, n, n, one, a, n, a, n, zero, square, n)

    call print_result('trace', sum([(square(j, j), j=1, n)]))
    call print_result('first_row', sum(square(1, :)))
    call print_result('last_column', sum(square(:, n)))
end program
