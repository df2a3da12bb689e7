#include "tests/reports/runs.h"

/* The causes that have any, with their GPU-hours. All cases last two hours. */
static void check_idle(const char *jobs, const char *expected)
{
    write_jobs(jobs);
    run_into("run.db", "--policy fcfs");
    CHECK_TEXT(output_of("report run.db --table idle_gpus | "
                         "awk -F, 'NR > 1 && $2 > 0 { printf \"%s %.2f; \", $1, $2 }'"),
               expected);
}

TEST(idle, stranded_by_cpus_or_by_memory)
{
    write_site_of_one_node("");
    check_idle("0 3600 ann -c8\n0 3600 bob --gres=gpu:4\n", "stranded by CPUs or memory 4.00; ");
    check_idle("0 3600 ann --mem=8000\n0 3600 bob --gres=gpu:4\n",
               "stranded by CPUs or memory 4.00; ");
}

TEST(idle, a_job_explains_no_more_gpus_than_it_asks_for)
{
    write_site_of_one_node("");
    check_idle("0 3600 ann -c8\n0 3600 bob --gres=gpu:1\n",
               "no demand 6.00; stranded by CPUs or memory 1.00; ");
}

TEST(idle, fragmented)
{
    write_site_of_one_node("");
    check_idle("0 3600 ann --gres=gpu:1\n0 3600 bob --gres=gpu:4\n", "fragmented 3.00; ");
}

TEST(idle, held_for_a_large_job)
{
    write_site_of_one_node("");
    check_idle("0 1800 ann --gres=gpu:2\n0 1800 bob --gres=gpu:4\n0 3600 cy --gres=gpu:2\n",
               "no demand 2.00; held for a large job 1.00; ");
}

TEST(idle, a_limit)
{
    write_site_of_one_node("AccountingStorageEnforce=limits\nAccountingStorageTRES=gres/gpu\n");
    scratch_file("site/accounts.cfg", "Cluster - 'tiny'\nParent - 'root'\n"
                                      "Account - 'lab':GrpTRES=gres/gpu=2\n"
                                      "Parent - 'lab'\nUser - 'ann':DefaultAccount='lab'\n");
    check_idle("0 3600 ann --gres=gpu:2\n0 3600 ann --gres=gpu:2\n",
               "no demand 2.00; a limit 2.00; ");
}

TEST(idle, down_and_reserved)
{
    write_site_of_one_node("NodeName=n2 CPUs=4 RealMemory=8000 Gres=gpu:1 State=DOWN\n"
                           "NodeName=n3 CPUs=4 RealMemory=8000 Gres=gpu:2\n");
    scratch_file("site/reservations.txt", "ReservationName=class StartTime=2026-01-05T09:00:00 "
                                          "EndTime=2026-01-05T09:30:00 Nodes=n3 Users=cy\n");
    check_idle("0 7200 ann --gres=gpu:4\n", "no demand 3.00; a reservation 1.00; down 2.00; ");
    CHECK_TEXT(columns_of("report run.db", "gpu_hours", "capacity,allocated,idle"), "14|8|6\n");
}

/* Job 2 would run into the maintenance, so the node is empty for an hour before it. */
TEST(idle, the_drain_before_maintenance_belongs_to_the_reservation)
{
    write_site_of_one_node("");
    scratch_file("site/reservations.txt",
                 "ReservationName=service StartTime=2026-01-05T09:00:00 "
                 "EndTime=2026-01-05T09:30:00 Nodes=n1 Users=root Flags=MAINT\n");
    check_idle("0 1800 ann --gres=gpu:4 -t120\n", "a reservation 6.00; ");
}

/* Job 2 wants the busy type. That explains none of the idle GPUs of the other. */
TEST(idle, is_split_by_type_even_on_one_node)
{
    write_site_of_one_node("NodeName=n2 CPUs=4 RealMemory=8000 Gres=gpu:v100:3,gpu:t4:1\n");
    check_idle("0 3600 ann --gres=gpu:v100:2\n0 3600 bob --gres=gpu:v100:2\n",
               "no demand 11.00; fragmented 1.00; ");
    CHECK_TEXT(columns_of("report run.db", "idle_gpus_by_type",
                          "gpu_type,capacity,allocated,fragmented,no_demand"),
               "a100|8|0|0|8\nv100|6|4|1|1\nt4|2|0|0|2\n");
    CHECK_TEXT(columns_of("report run.db", "by_gpu_type", "gpu_type,gpu_utilisation"),
               "a100|0\nt4|0\nv100|0.666666666667\n");
}

/* n2 has one GPU in three slices. The job holds three sevenths of it for seven hours. */
TEST(idle, a_mig_slice_is_its_part_of_a_gpu)
{
    write_site_of_one_node("NodeName=n2 CPUs=4 RealMemory=8000 Gres=gpu:3g.20gb:1,gpu:2g.10gb:2\n");
    check_idle("0 25200 ann --gres=gpu:3g.20gb:1\n", "no demand 32.00; ");
    CHECK_TEXT(columns_of("report run.db", "gpu_hours", "capacity,allocated"), "35|3\n");
    CHECK_TEXT(columns_of("report run.db", "by_size", "size,gpu_hours"), "part of a GPU|3\n");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT gpus FROM jobs"), "1\n");
}
