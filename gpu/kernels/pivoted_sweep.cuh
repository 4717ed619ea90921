// Applies the inverse of a band LU's row swaps and multipliers, or of their transpose.
//
// That is a linear recurrence too. A window of kl + 1 rows slides over the vector: at each step
// one row enters, the step's swap and multipliers act within the window, and one row leaves,
// final. The kl rows that stay are the state. A warp walks one chunk of steps for one side.
#pragma once

#include "kernels/elements.cuh"
#include "kernels/residual.cuh"
#include "kernels/tile.cuh"

enum class SweepPass {
    maps,     // each side is a unit state, with no input
    response, // from a zero state
    solution, // from the carried states
    correction,
};

// A value with the total size of the terms that made it, which bounds its rounding error.
template <class W> struct Sized {
    W value;
    double size;
    DEVICE Sized operator+(Sized other) const { return {value + other.value, size + other.size}; }
};

template <class T> struct PivotedSweep {
    static constexpr int threads = WARP, window_capacity = 5 * WARP, staged_capacity = TILE * WARP;
    using W = Wide<T>;
    using Row = Sized<W>;
    struct Shared {
        Row window[window_capacity];
        T multipliers[staged_capacity];
        W entering[TILE], leaving[TILE];
        int swaps[TILE];
    };
    Band<T> multipliers;
    Pivots pivots;
    bool transposed;
    Chunks chunks;
    SweepPass pass;
    int64_t sides;
    Vectors<T> b, x;
    // As [side][chunk][width]: the incoming states; what each chunk hands on, which after a
    // solution or correction is its excess over the next one's state; and that value's size.
    const W *states;
    W *outgoing;
    double *sizes;
    W *maps;
    // A window for each team, where it is too large for shared memory.
    Row *windows;
    Tolerance tolerance;
    findings *found;

    static bool needs_windows(int64_t width) { return width >= window_capacity; }
    ANYWHERE bool writes_x() const { return pass == SweepPass::solution || pass == SweepPass::correction; }
    int64_t teams() const { return (chunks.count - (writes_x() ? 0 : pass == SweepPass::maps ? 2 : 1)) * sides; }

    DEVICE int64_t order() const { return multipliers.rows; }
    DEVICE int64_t column_at(int64_t step) const { return transposed ? order() - 1 - step : step - chunks.width; }
    DEVICE bool exists(int64_t row) const { return row >= 0 && row < order(); }

    DEVICE T multiplier(int64_t column, int offset) const {
        return column >= 0 && column + offset < order() ? multipliers.at(column + offset, column) : T{};
    }

    DEVICE void stage(Shared &shared, int64_t first, int steps, int64_t side) const {
        int k = int(chunks.width);
        bool has_input = pass == SweepPass::response || pass == SweepPass::solution;
        each<threads>([&](int t) {
            int64_t column = column_at(first + t), row = transposed ? column : column + k;
            int64_t swap = column >= 0 && column < order() - 1 ? pivots.partner(column) - column : 0;
            if (swap < 0 || swap > k || (swap > 0 && column + swap >= order())) {
                found->special_case = 1;
                swap = 0;
            }
            shared.swaps[t] = int(swap);
            shared.entering[t] = has_input && exists(row) ? to_solve_scale(b(row, side)) : W{};
            constexpr int in_flight = 8;
            for (int base = t; base < steps * k && k <= staged_capacity; base += in_flight * WARP) {
                T values[in_flight];
                UNROLL for (int u = 0, index = base; u < in_flight; u++, index += WARP) values[u] =
                    index < steps * k ? multiplier(column_at(first + index / k), index % k + 1) : T{};
                UNROLL for (int u = 0, index = base; u < in_flight; u++, index += WARP)
                    if (index < steps * k)
                        shared.multipliers[index] = values[u];
            }
        });
    }

    // The window is circular, and `head` is the slot of the row that enters.
    struct Step {
        Row *window;
        int k, head, number;
        int64_t column;
    };

    DEVICE W multiplier(const Shared &shared, const Step &step, int offset) const {
        return widen(step.k <= staged_capacity ? shared.multipliers[step.number * step.k + offset - 1]
                                               : multiplier(step.column, offset));
    }

    DEVICE void step_forward(Shared &shared, const Step &step) const {
        auto row = [&](int offset) -> Row & {
            int slot = step.head + 1 + offset;
            return step.window[slot > step.k ? slot - step.k - 1 : slot];
        };
        int swap = shared.swaps[step.number];
        W entering = shared.entering[step.number];
        PerThread<W> pivot;
        each<threads>([&](int t) { pivot[t] = swap == step.k ? entering : row(swap).value; });
        barrier<threads>();
        each<threads>([&](int t) {
            for (int offset = t + 1; offset <= step.k; offset += WARP) {
                Row old = offset == step.k && offset != swap ? Row{entering, modulus(entering)}
                                                             : row(offset == swap ? 0 : offset);
                W term = multiplier(shared, step, offset) * pivot[t];
                row(offset) = {old.value - term, old.size + modulus(term)};
            }
            if (t == 0)
                shared.leaving[step.number] = pivot[t];
        });
    }

    DEVICE void step_transposed(Shared &shared, const Step &step, int lanes) const {
        auto row = [&](int offset) -> Row & {
            return step.window[step.head - offset + (step.head < offset ? step.k + 1 : 0)];
        };
        PerThread<Row> sum;
        each<threads>([&](int t) {
            sum[t] = Row{};
            for (int offset = t + 1; offset <= step.k; offset += WARP) {
                W term = multiplier(shared, step, offset) * row(offset).value;
                sum[t] = sum[t] + Row{term, modulus(term)};
            }
        });
        sum_lanes(sum, lanes);
        barrier<threads>();
        each<threads>([&](int t) {
            if (t != 0)
                return;
            int swap = shared.swaps[step.number];
            W entering = shared.entering[step.number];
            row(0) = row(swap);
            row(swap) = {entering - sum[t].value, modulus(entering) + sum[t].size};
            shared.leaving[step.number] = row(step.k).value;
        });
    }

    DEVICE void write_leaving(const Shared &shared, int64_t first, int steps, int64_t side) const {
        each<threads>([&](int t) {
            int64_t row = column_at(first + t) + (transposed ? chunks.width : 0);
            if (t >= steps || !exists(row))
                return;
            W value = from_solve_scale<T>(shared.leaving[t]);
            x(row, side) = convert<T>(pass == SweepPass::correction ? widen(x(row, side)) + value : value);
        });
    }

    DEVICE void hand_on(Row row, int64_t chunk, int64_t side, int64_t out) const {
        int64_t k = chunks.width, index = (side * chunks.count + chunk) * k + out;
        if (pass == SweepPass::maps) {
            maps[((chunk - 1) * k + out) * k + side] = row.value;
        } else if (pass == SweepPass::response) {
            outgoing[index] = row.value;
        } else {
            // The next chunk started from the carried state, so the excess is this row's residual.
            W excess = row.value - states[index + k];
            if (pass == SweepPass::correction)
                excess = excess + outgoing[index];
            else
                sizes[index] = row.size + least_normal<T> * SOLVE_SCALE<T>;
            outgoing[index] = excess;
            tolerance.judge(modulus(excess), unit_roundoff<T> * sizes[index], found);
        }
    }

    DEVICE void operator()(int64_t team, Shared &shared) const {
        int64_t side = team % sides, chunk = team / sides + (pass == SweepPass::maps);
        int k = int(chunks.width), lanes = 1;
        while (lanes < k && lanes < WARP)
            lanes *= 2;
        Step step{windows ? windows + team * (k + 1) : shared.window, k, 0, 0, 0};
        each<threads>([&](int t) {
            for (int slot = t; slot <= k; slot += WARP) {
                W value = make<W>(pass == SweepPass::maps && slot == side + 1 ? 1.0 : 0.0);
                if (writes_x() && chunk > 0 && slot > 0)
                    value = states[(side * chunks.count + chunk) * k + slot - 1];
                step.window[slot] = {value, modulus(value)};
            }
        });
        int64_t end = lesser((chunk + 1) * chunks.rows, order() + k);
        int batch = greater(lesser(staged_capacity / k, TILE), 1);
        for (int64_t first = chunk * chunks.rows; first < end; first += batch) {
            int steps = int(lesser<int64_t>(batch, end - first));
            stage(shared, first, steps, side);
            barrier<threads>();
            for (step.number = 0; step.number < steps; step.number++) {
                step.column = column_at(first + step.number);
                if (transposed)
                    step_transposed(shared, step, lanes);
                else
                    step_forward(shared, step);
                step.head = step.head == k ? 0 : step.head + 1;
                barrier<threads>();
            }
            if (writes_x())
                write_leaving(shared, first, steps, side);
        }
        each<threads>([&](int t) {
            for (int out = t; out < k && chunk < chunks.count - 1; out += WARP)
                hand_on(step.window[(step.head + 1 + out) % (k + 1)], chunk, side, out);
        });
    }
};
