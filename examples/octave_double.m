% Double precision from Octave: products, a triangular solve and a band solve.
%
% Usage: octave-cli octave_double.m
n = 200;
[row, column] = ndgrid(1:n);
A = cos(row .* column / 7) + n * eye(n);
x = 1 + sin((1:n)' / 3) / 2;
band = spdiags(repmat([-1, -2, 1, 3, 1], n, 1), -2:2, n, n);

printf("result dgemv %.15e\n", norm(A * x));
printf("result dgemm %.15e\n", norm(A * triu(A), "fro"));
printf("result dtrtrs %.15e\n", norm(triu(A) \ x));
printf("result dgbtrs %.15e\n", norm(band \ x));
