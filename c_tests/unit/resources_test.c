/* Ranks from launchers' variables, and cores from imitation /proc and /sys trees. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file_io.h"
#include "os/resources.h"
#include "unit/tree.h"
#include "unit/unit.h"

static char root[64];

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "/tmp/blaslift-resources-XXXXXX");
    return clearenv() != 0 || !mkdtemp(root);
}

static int remove_root(void **state) {
    (void)state;
    return tree_remove(root);
}

static void put_bytes(const char *name, const char *content, size_t length) {
    assert_true(tree_put(root, name, content, length));
}

static void put(const char *name, const char *content) {
    put_bytes(name, content, strlen(content));
}

static void assert_ranks(int local_rank, int local_ranks, int rank) {
    assert_int_equal(resources_local_rank(), local_rank);
    assert_int_equal(resources_local_ranks(), local_ranks);
    assert_int_equal(resources_rank(), rank);
}

static void each_launcher_is_understood(void **state) {
    (void)state;
    assert_ranks(0, 1, 0);
    /* A batch script has a rank but no step. */
    setenv("SLURM_LOCALID", "0", 1);
    setenv("SLURM_TASKS_PER_NODE", "8", 1);
    assert_ranks(0, 1, 0);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3,6(x10)", 1);
    setenv("SLURM_LOCALID", "2", 1);
    setenv("SLURM_PROCID", "10", 1);
    static const char *const nodes[] = {"0", "1", "2", "3", "12"};
    static const int ranks[] = {4, 4, 3, 6, 6};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        setenv("SLURM_NODEID", nodes[i], 1);
        assert_ranks(2, ranks[i], 10);
    }
    setenv("MPI_LOCALRANKID", "1", 1);
    setenv("MPI_LOCALNRANKS", "2", 1);
    setenv("PMI_RANK", "5", 1);
    assert_ranks(1, 2, 5);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "8", 1);
    setenv("OMPI_COMM_WORLD_RANK", "11", 1);
    assert_ranks(3, 8, 11);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "-1", 1);
    assert_ranks(1, 2, 5);
}

static void pals_and_flux_are_understood(void **state) {
    (void)state;
    setenv("SLURM_LOCALID", "0", 1);
    setenv("FLUX_TASK_LOCAL_ID", "1", 1);
    setenv("FLUX_TASK_RANK", "5", 1);
    setenv("FLUX_JOB_SIZE", "11", 1);
    setenv("FLUX_JOB_NNODES", "3", 1);
    assert_ranks(1, 4, 5);
    setenv("PALS_LOCAL_RANKID", "2", 1);
    setenv("PALS_LOCAL_SIZE", "6", 1);
    setenv("PALS_RANKID", "8", 1);
    assert_ranks(2, 6, 8);
    setenv("PMI_LOCAL_RANK", "3", 1);
    setenv("PMI_LOCAL_SIZE", "12", 1);
    setenv("PMI_RANK", "15", 1);
    assert_ranks(3, 12, 15);
}

static int local_ranks_in_new_session(bool has_terminal) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), status = 0;
    if (terminal < 0 || unlockpt(terminal) != 0) {
        puts("skipped: there is no terminal to be had");
        skip();
    }
    pid_t child = fork();
    if (child == 0) {
        bool is_ready = setsid() > 0 && (!has_terminal || open(ptsname(terminal), O_RDWR) >= 0);
        _exit(is_ready ? resources_local_ranks() : 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    close(terminal);
    return WEXITSTATUS(status);
}

static void an_interactive_shell_is_one_rank(void **state) {
    (void)state;
    setenv("SLURM_LOCALID", "0", 1);
    setenv("SLURM_PROCID", "0", 1);
    setenv("SLURM_STEP_TASKS_PER_NODE", "16", 1);
    assert_int_equal(local_ranks_in_new_session(true), 16);
    setenv("SLURM_PTY_PORT", "45418", 1);
    assert_int_equal(local_ranks_in_new_session(true), 1);
    /* A step that was started from that shell. */
    assert_int_equal(local_ranks_in_new_session(false), 16);
}

static void version_2_takes_the_least_quota_of_all_ancestors(void **state) {
    (void)state;
    assert_int_equal(resources_cores_under(root, 16, 64), 16);
    put("proc/self/cgroup", "0::/job/step:1\n");
    put("sys/fs/cgroup/job/step:1/cpu.max", "max 100000\n");
    assert_int_equal(resources_cores_under(root, 16, 64), 16);
    put("sys/fs/cgroup/job/cpu.max", "650000 100000\n");
    assert_int_equal(resources_cores_under(root, 16, 64), 6);
    assert_int_equal(resources_cores_under(root, 4, 64), 4);
    put("sys/fs/cgroup/job/step:1/cpu.max", "20000 100000\n");
    assert_int_equal(resources_cores_under(root, 16, 64), 1);
}

static void version_1_is_found_on_hosts_and_in_containers(void **state) {
    (void)state;
    put("proc/self/cgroup", "5:memory:/other\n4:cpuacct,cpu:/docker/abc\n1:name=systemd:/\n0::/\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(resources_cores_under(root, 16, 16), 16);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(resources_cores_under(root, 16, 16), 8);
    put("sys/fs/cgroup/cpu/docker/abc/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/docker/abc/cpu.cfs_quota_us", "300000\n");
    assert_int_equal(resources_cores_under(root, 16, 16), 3);
}

static void ranks_divide_only_the_cores_that_they_share(void **state) {
    (void)state;
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "0", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "4", 1);
    assert_int_equal(resources_cores_under(root, 64, 64), 16); /* unbound */
    assert_int_equal(resources_cores_under(root, 32, 64), 16); /* two to a socket */
    assert_int_equal(resources_cores_under(root, 8, 64), 8);   /* cores of their own */
    assert_int_equal(resources_cores_under(root, 2, 2), 1);
    put("proc/self/cgroup", "0::/job\n");
    put("sys/fs/cgroup/job/cpuset.cpus", "0-7,16,32-34\n");
    assert_int_equal(resources_cores_under(root, 12, 64), 3);
    put("sys/fs/cgroup/job/cpu.max", "800000 100000\n");
    assert_int_equal(resources_cores_under(root, 12, 64), 2);
}

static void the_real_affinity_mask_counts(void **state) {
    (void)state;
    cpu_set_t before, one;
    if (sched_getaffinity(0, sizeof before, &before) != 0) {
        puts("skipped: the machine has too many processors for a cpu_set_t");
        skip();
    }
    assert_in_range(resources_cores(), 1, CPU_COUNT(&before));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(resources_cores(), 1);
    sched_setaffinity(0, sizeof before, &before);
}

static void fuzzed_files_and_variables_give_usable_numbers(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "0",   "3",  "100000", "2147483647", "18446744073709551615",
        " ",   ",",  "-",      "(x",         ")",
        "max", "\n", "0::/",   "1:cpu:/",    "..",
        "/",   NULL};
    static const char *const files[] = {
        "proc/self/cgroup", "sys/fs/cgroup/cpu.max", "sys/fs/cgroup/cpuset.cpus",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "sys/fs/cgroup/cpu/cpu.cfs_period_us"};
    static const char *const variables[] = {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE",
                                            "SLURM_NODEID", "SLURM_PROCID"};
    for (int round = 0; round < 1500; round++) {
        char value[256];
        size_t length;
        char *content = random_input(pieces, 5, &length);
        put_bytes(files[random_below(COUNT_OF(files))], content, length);
        snprintf(value, sizeof value, "%.*s", (int)length, content);
        free(content);
        setenv(variables[random_below(COUNT_OF(variables))], value, 1);
        assert_in_range(resources_cores_under(root, 16, 64), 1, 16);
        assert_in_range(resources_local_rank(), 0, resources_local_ranks() - 1);
        assert_true(resources_rank() >= 0);
    }
}

#define IN_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_ROOT(each_launcher_is_understood),
        IN_ROOT(pals_and_flux_are_understood),
        IN_ROOT(an_interactive_shell_is_one_rank),
        IN_ROOT(version_2_takes_the_least_quota_of_all_ancestors),
        IN_ROOT(version_1_is_found_on_hosts_and_in_containers),
        IN_ROOT(ranks_divide_only_the_cores_that_they_share),
        IN_ROOT(the_real_affinity_mask_counts),
        IN_ROOT(fuzzed_files_and_variables_give_usable_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
