#include "tests/model/check/stage.h"

#include "workloads/sbatch.h"
#include "workloads/snapshot/record.h"
#include "workloads/trace.h"

static const char cluster_text[] =
    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=1000\n"
    "GresTypes=gpu,shard,scratch\n"
    "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=gpu:4,shard:16,scratch:10\n"
    "NodeName=n1 Features=fast\nNodeName=n2\n"
    "PartitionName=main Nodes=n[1-2] Default=YES ";

static const char gres_text[] = "NodeName=n[1-2] Name=gpu File=/dev/nvidia[0-1] Cores=0-3\n"
                                "NodeName=n[1-2] Name=gpu File=/dev/nvidia[2-3] Cores=4-7\n"
                                "NodeName=n[1-2] Name=shard Count=16\n"
                                "NodeName=n[1-2] Name=scratch Count=10 Flags=CountOnly\n";

static void note(void *self, const Anomaly *anomaly)
{
    Stage *stage = self;
    g_string_append_printf(stage->raised, "%s%s", stage->raised->len ? " " : "",
                           anomaly_types[anomaly->kind].name);
    g_free(stage->detail);
    stage->detail = g_strdup(anomaly->detail);
}

Stage *stage_new(const char *settings, const char *accounts)
{
    g_autofree char *conf = g_strconcat(cluster_text, settings, "\n", NULL);
    const ConfigFile files[] = {
        {"slurm.conf", conf}, {"gres.conf", gres_text}, {"accounts.cfg", accounts}};
    g_autoptr(GError) error = NULL;
    Stage *stage = g_new(Stage, 1);
    *stage = (Stage){
        .site = site_read(&(ConfigSource){.files = files, .file_count = accounts ? 3 : 2}, &error),
        .trace = trace_new(),
        .kept = g_ptr_array_new_with_free_func(g_free),
        .raised = g_string_new(NULL),
        .told = g_string_new(NULL),
    };
    g_assert_no_error(error);
    stage->checker = checker_new(stage->site, note, stage);
    stage->observer = checker_observer(stage->checker);
    return stage;
}

void stage_free(Stage *stage)
{
    checker_free(stage->checker);
    site_free(stage->site);
    trace_free(stage->trace);
    g_ptr_array_unref(stage->kept);
    g_string_free(stage->raised, TRUE);
    g_string_free(stage->told, TRUE);
    g_free(stage->detail);
    g_free(stage);
}

static void *keep(Stage *stage, void *block)
{
    g_ptr_array_add(stage->kept, block);
    return block;
}

JobRun *stage_job(Stage *stage, const char *options)
{
    const Accounts *accounts = &stage->site->accounts;
    const Cluster *cluster = &stage->site->cluster;
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    g_autoptr(GError) error = NULL;
    Submission submission = {{NULL, ++stage->submissions, NOT_A_PART, NOT_A_PART}, .user = "u1"};
    sbatch_submit(stage->trace, &submission, (const char *const *)words, NULL, &error);
    g_assert_no_error(error);
    Job *job = keep(stage, g_memdup(&stage->trace->jobs[stage->trace->job_count - 1], sizeof(Job)));
    JobRun *run = keep(stage, g_new(JobRun, 1));
    *run = (JobRun){.job = job,
                    .sequence = stage->submissions - 1,
                    .state = JOB_PENDING,
                    .limit_s = job->limit_s};
    run->partition =
        cluster_find_partition(cluster, job->terms->partition ? job->terms->partition : "main");
    for (int i = 0; i < accounts->association_count; i++)
        if (g_strcmp0(accounts->associations[i].user, job->terms->user) == 0)
            run->association = &accounts->associations[i];
    for (int i = 0; i < accounts->qos_count; i++)
        if (g_strcmp0(accounts->qos[i].name, job->terms->qos) == 0)
            run->qos = &accounts->qos[i];
    return run;
}

JobRun *stage_place(Stage *stage, JobRun *run, const char *rows)
{
    const Cluster *cluster = &stage->site->cluster;
    g_autofree char *text = g_strconcat("Nodes=", rows, NULL);
    g_auto(ShownJob) record = record_parse(text);
    g_autoptr(GError) error = NULL;
    bool exact;
    Placement *placement =
        keep(stage, record_placement(&record, cluster, NULL, NULL, &exact, &error));
    g_assert_no_error(error);
    for (int i = 0; i < placement->share_count; i++)
        placement->shares[i].tasks = MAX(1, run->job->request->tasks / placement->share_count);
    run->placement = placement;
    run->totals = placement_totals(cluster, placement);
    run->state = JOB_RUNNING;
    return run;
}

const char *stage_raised(Stage *stage)
{
    g_string_assign(stage->told, stage->raised->str);
    g_string_truncate(stage->raised, 0);
    return stage->told->str;
}

const char *stage_begin(Stage *stage, JobRun *run)
{
    stage->observer.started(stage->checker, 0, run);
    return stage_raised(stage);
}

const char *stage_start(Stage *stage, const char *options, const char *rows)
{
    return stage_begin(stage, stage_place(stage, stage_job(stage, options), rows));
}

const char *stage_block(Stage *stage, JobRun *run)
{
    stage->observer.blocked(stage->checker, 0, run, run->partition->nodes);
    return stage_raised(stage);
}
