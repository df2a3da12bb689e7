#include "configs/config.h"
#include "tests/workloads/listing.h"

#define ALL_BUT_NOTES (SHOW_REQUEST | SHOW_TIMES | SHOW_TERMS | SHOW_NAME)
#define JOB(tres) "JobID|Submit|Elapsed|AllocTRES\n1|2026-01-05T08:00:00|00:01:00|" tres "\n"
#define TRES_TABLE "Type|Name|ID\ncpu||1\nfs|disk|6\nlicense|solver|1001\ngres|gpu|1002\n"

static void check_same(const char *text, const char *plain, const TraceSource *source)
{
    g_autofree char *expected = g_strdup(listing(plain, source, ALL_BUT_NOTES));
    CHECK(g_ascii_isdigit(*expected));
    CHECK_TEXT(listing(text, source, ALL_BUT_NOTES), expected);
}

TEST(job_table, fixed_tres_need_no_names)
{
    check_same(JOB(",1=20,2=170000,3=18446744073709551614,4=1,5=20"),
               JOB("billing=20,cpu=20,mem=170000M,node=1"), NULL);
}

TEST(job_table, the_sites_tres_are_named_by_its_table)
{
    const char *tables[] = {TRES_TABLE,
                            ("    Type   Name     ID\n-------- ------ ------\n"
                             " license solver   1001\n    gres    gpu   1002\n"),
                            "tres_id,resource_type\r\n1001,license/solver\r\n1002,gpu\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        scratch_file("tres.txt", tables[i]);
        check_same(JOB("1=4,1001=3,1002=2"), JOB("cpu=4,license/solver=3,gres/gpu=2"), NULL);
    }
    CHECK_CONTAINS(listing(JOB("1=4,1003=1"), NULL, 0), "does not say what TRES 1003 is");
}

TEST(job_table, the_table_of_tres_may_be_among_the_traces)
{
    scratch_file("a", JOB("1=4,1002=2"));
    scratch_file("b", TRES_TABLE);
    CHECK_CONTAINS(shell("gresim inspect --json - $SCRATCH/b <$SCRATCH/a | tr -d ' \t'").out,
                   "\"gpu_seconds\":120");
}

static const char *gpus_at(const char *settings, const char *job)
{
    g_autoptr(Site) site = mixed_site(settings, NULL);
    return listing(job, &(TraceSource){.site = site}, SHOW_REQUEST | SHOW_NOTES);
}

TEST(job_table, the_sites_tres_are_never_guessed)
{
    const char *unknown = "nothing says what TRES 1001 is at this site. Save the output of "
                          "`sacctmgr -P show tres` as tres.txt";
    const char *job = JOB("1=4,4=1,1001=2"), *typed = JOB("1=4,4=1,1001=2,1002=2");
    CHECK_CONTAINS(listing(job, NULL, 0), unknown);
    CHECK_CONTAINS(gpus_at("AccountingStorageTRES=cpu\n", job), unknown);
    CHECK_CONTAINS(gpus_at("AccountingStorageTRES=gres/gpu,license/x\n", job), unknown);
    CHECK_CONTAINS(gpus_at("AccountingStorageTRES=gres/gpu\n", typed), "what TRES 1002 is");
    CHECK_CONTAINS(
        gpus_at("AccountingStorageTRES=gres/gpu,gres/gpu:b\nNodeName=z Gres=gpu:b:1\n", job),
        unknown);

    const char *one = "AccountingStorageTRES=cpu,energy,gres/gpu,gres/gpumem,gres/gpuutil\n";
    CHECK_CONTAINS(gpus_at(one, job), "gpu:2");
    CHECK_CONTAINS(gpus_at(one, job), "TRES 1001 is gres/gpu");
    CHECK_CONTAINS(gpus_at("AccountingStorageTRES=gres/gpu:a100,gres/gpu\n", typed), "gpu:2");
}

#define TABLE_HEADER                                                                               \
    "id_job,id_array_job,id_array_task,array_task_str,het_job_id,het_job_offset,job_name,id_user," \
    "partition,constraints,state,timelimit,time_submit,time_eligible,time_start,time_end,"         \
    "time_suspended,cpus_req,mem_req,nodelist,nodes_alloc,tres_req,tres_alloc\n"

TEST(job_table, reads_as_sacct_would_print_it)
{
    check_same(
        TABLE_HEADER
        "1,0,4294967294,\\N,0,4294967294,a,7,p,\\N,3,4294967295,1000,1000,1010,1110,40,4,"
        "9223372036854776308,\"['n1', 'n2']\",2,\"1=4,2=2000,4=2\",\"1=4,2=2000,4=2\"\n"
        "3,2,0,NULL,0,4294967294,b,7,p,ib,11,60,1001,1001,1020,1030,0,2,"
        "900,n1,1,1=2,2=900,4=1,1=2,2=900,4=1\n" TABLE_HEADER
        "2,2,4294967294,0x6,0,4294967294,b,7,p,ib,4,60,1001,1001,0,1040,0,2,"
        "900,None assigned,0,\"1=2,2=900,4=1\",\n"
        "5,0,4294967294,,4,1,c,8,p,,1024,5,1002,1002,1020,1025,0,1,0,n2,1,1=1,1=1\n",
        "JobID|JobName|UID|Partition|Constraints|State|Timelimit|Submit|Eligible|Start|End|Elapsed|"
        "ReqCPUS|ReqMem|NodeList|NNodes|ReqTRES|AllocTRES\n"
        "1|a|7|p||COMPLETED|UNLIMITED|1000|1000|1010|1110|00:01:00|4|500Mc|n1,n2|2|"
        "cpu=4,mem=2000M,node=2|cpu=4,mem=2000M,node=2\n"
        "2_0|b|7|p|ib|OUT_OF_MEMORY|01:00:00|1001|1001|1020|1030|00:00:10|2|900Mn|n1|1|"
        "cpu=2,mem=900M,node=1|cpu=2,mem=900M,node=1\n"
        "2_[1-2]|b|7|p|ib|CANCELLED|01:00:00|1001|1001|None|1040|00:00:00|2|900Mn|None assigned|0|"
        "cpu=2,mem=900M,node=1|\n"
        "4+1|c|8|p||REQUEUED|00:05:00|1002|1002|1020|1025|00:00:05|1||n2|1|cpu=1|cpu=1\n",
        NULL);
}

TEST(job_table, may_be_drawn_by_the_mysql_client)
{
    const char *drawn = "+--------+-------------+------------+----------+------------+--------+\n"
                        "| id_job | time_submit | time_start | time_end | tres_alloc | id_qos |\n"
                        "+--------+-------------+------------+----------+------------+--------+\n"
                        "|      1 |        1000 |       1010 |     1070 | 1=4,4=1    |      2 |\n"
                        "+--------+-------------+------------+----------+------------+--------+\n";
    CHECK_CONTAINS(census_of(drawn, NULL), "1 1 240 ");
    CHECK_CONTAINS(listing(drawn, NULL, SHOW_NOTES), "id_qos does not name a QOS");
    CHECK_CONTAINS(listing("id_job,time_submit,mem_req\n1,1000,9.22337E+18\n", NULL, 0),
                   "trace:2: mem_req is \"9.22337E+18\"");
}
