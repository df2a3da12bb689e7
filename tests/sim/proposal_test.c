#include "tests/sim/small_site.h"

/* Two jobs that really ran in old, one after the other: for 50 and for 5 minutes. */
static void write_history(void)
{
    small_site();
    scratch_file("site/topology.conf", "SwitchName=s Nodes=c1,v1,a1\n");
    scratch_file("site/accounts.cfg", "QOS - 'normal'\nCluster - 'c':QOS=normal\nParent - 'root'\n"
                                      "Account - 'bio'\nParent - 'bio'\nUser - 'ann'\n");
    shell(IN_SCRATCH "echo 'TopologyPlugin=topology/tree AccountingStorageEnforce=limits' "
                     ">>site/slurm.conf; mkdir lone");
    scratch_file("jobs.jsonl",
                 "JobID|User|Account|Partition|Submit|Start|Elapsed|Timelimit|State|ReqTRES\n"
                 "1|ann|bio|old|2026-01-05T08:00:00|2026-01-05T08:00:00|00:50:00|01:00:00|"
                 "COMPLETED|cpu=8,node=1\n"
                 "2|ann|bio|old|2026-01-05T08:00:00|2026-01-05T08:50:00|00:05:00|00:10:00|"
                 "COMPLETED|cpu=4,node=1\n");
}

static const char *jobs_with(const char *options)
{
    CHECK_TEXT(shell(IN_SCRATCH "gresim run $on %s --out run.db --force", options).err, "");
    return query(scratch_path("run.db"),
                 "SELECT job_id, state, wait / 60, nodelist FROM jobs ORDER BY 1");
}

static const char both_run[] = "1|COMPLETED|0|v1\n2|COMPLETED|50|v1\n";

TEST(proposal, a_file_or_a_folder_gives_the_run_of_the_equal_set)
{
    write_history();
    shell(IN_SCRATCH "echo EnforcePartLimits=ALL >>site/slurm.conf; cp -r site copy; "
                     "sed -i '/=old/s/=60/=30/' copy/slurm.conf; cp copy/slurm.conf lone/new.conf");
    const char *expected = "1|REJECTED||\n2|COMPLETED|0|v1\n";
    CHECK_TEXT(jobs_with("--set partition.old.MaxTime=30"), expected);
    CHECK_TEXT(jobs_with("--proposal copy"), expected);
    CHECK_TEXT(jobs_with("--proposal copy/slurm.conf"), expected);
    CHECK_TEXT(jobs_with("--proposal lone/new.conf"), expected);
    CHECK_TEXT(jobs_with("--proposal copy --set partition.old.MaxTime=60"), both_run);
    CHECK_TEXT(jobs_with("--proposal site"), both_run);

    /* An edit outlasts a dated change, as --set does. */
    scratch_file("site/changes.conf", "Time=2026-01-01 PartitionName=old MaxTime=90\n");
    CHECK_TEXT(jobs_with("--proposal lone/new.conf"), expected);
}

TEST(proposal, may_edit_any_file_and_remove_nodes_that_others_name)
{
    write_history();
    shell(IN_SCRATCH
          "sed \"s/'ann'/&:MaxTRESPerJob=cpu=4/\" site/accounts.cfg >lone/accounts-2.cfg;"
          "sed '/^NodeName=v1/d; s/Nodes=v1/Nodes=a1/' site/slurm.conf >lone/new.conf");
    CHECK_TEXT(jobs_with("--proposal lone/accounts-2.cfg"),
               jobs_with("--set user.ann.MaxTRESPerJob=cpu=4"));
    CHECK_CONTAINS(jobs_with("--proposal lone/accounts-2.cfg"), "\n2|COMPLETED|0|v1\n");
    CHECK_TEXT(jobs_with("--proposal lone/new.conf"), "1|COMPLETED|0|a1\n2|COMPLETED|50|a1\n");
}

TEST(proposal, may_be_an_included_file)
{
    write_history();
    shell(IN_SCRATCH
          "grep ^Part site/slurm.conf >site/parts.conf; sed -i '/^Part/d' site/slurm.conf;"
          "echo Include /nowhere/parts.conf >>site/slurm.conf; cp site/slurm.conf new.conf;"
          "sed s/Nodes=v1/Nodes=v1,a1/ site/parts.conf >lone/parts.conf");
    CHECK_TEXT(jobs_with("--proposal new.conf"), both_run);
    CHECK_CONTAINS(jobs_with("--proposal lone/parts.conf"), "\n2|COMPLETED|0|");
}

TEST(proposal, a_bad_one_names_its_fault_and_none_is_overwritten)
{
    static const char *const cases[][2] = {
        {"$on --proposal lone", "lone would change nothing"},
        {"$on --proposal gone", "gone: no such file"},
        {"$on --proposal bad.conf", "bad.conf:8: "},
        {"jobs.jsonl --proposal site", "needs --config"},
        {"$on --proposal same.conf --force --out same.conf", "is an input"},
        {"$on --proposal same.conf --force --out site/slurm.conf", "is an input"},
    };
    write_history();
    shell(IN_SCRATCH
          "sed '/=old/s/=60/=soon/' site/slurm.conf >bad.conf; cp site/slurm.conf same.conf");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_CONTAINS(shell(IN_SCRATCH "gresim run %s", cases[i][0]).err, cases[i][1]);
}

TEST(proposal, an_outage_ends_the_recorded_jobs_on_its_nodes)
{
    /* Job 1 is ended after 20 minutes, and both jobs run when v1 is back at 09:00. */
    write_history();
    scratch_file("lone/changes.conf",
                 "Time=2026-01-05T08:20:00 Until=2026-01-05T09:00:00 NodeName=ALL State=DOWN\n");
    jobs_with("--proposal lone");
    CHECK_TEXT(
        query(scratch_path("run.db"),
              "SELECT job_id, attempt, start_time >= 1767603600, (end_time - start_time) / 60 "
              "FROM placements ORDER BY 1, 2"),
        "1|1|0|20\n1|2|1|50\n2|1|1|5\n");
}

TEST(proposal, new_hardware_needs_no_edit_of_gres_conf_or_the_topology)
{
    const char *sql = "SELECT * FROM placements ORDER BY 1, node";
    write_history();
    scratch_file("site/gres.conf",
                 "NodeName=v1 Name=gpu Type=v100 File=/dev/nvidia[0-1] Cores=0\n");
    scratch_file("jobs.jsonl", "{\"id\": \"1\", \"submit\": 0, \"runtime\": 9, \"user\": \"ann\", "
                               "\"sbatch\": \"-p old -N2 --gres=gpu:4 -A bio\"}\n");
    shell(IN_SCRATCH "sed 's/v100:2/v100:4/; /^NodeName=v1/{p;s/v1 /v2 /}; s/Nodes=v1/&,v2/' "
                     "site/slurm.conf >lone/new.conf");
    CHECK_TEXT(jobs_with("--proposal lone/new.conf"), "1|COMPLETED|0|v[1-2]\n");
    const char *proposed = query(scratch_path("run.db"), sql);
    jobs_with("--set node.v1.Gres=gpu:v100:4 --set 'NodeName=v2 CPUs=8 RealMemory=8000 "
              "Gres=gpu:v100:4 Partitions=old'");
    CHECK_TEXT(query(scratch_path("run.db"), sql), proposed);
}

TEST(proposal, an_edit_that_another_file_outranks_leads_the_findings)
{
    write_history();
    scratch_file("site/qos.txt", "Name|Priority|MaxJobsPU\nnormal|0|\n");
    shell(IN_SCRATCH "cp -r site copy; sed -i 's/|$/|1/' copy/qos.txt");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim run $on --proposal copy").out,
                   "\n\n! In doubt: the proposal's qos.txt was edited");
}

TEST(proposal, an_anonymized_run_keeps_neither_its_path_nor_its_files)
{
    write_history();
    shell(IN_SCRATCH "cp site/slurm.conf lone/private.conf");
    jobs_with("--proposal lone/private.conf --anonymize");
    CHECK_TEXT(shell("grep -ac 'private\\|PartitionName' $SCRATCH/run.db").out, "0\n");
}
