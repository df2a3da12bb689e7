/* The collector on stand-ins for Slurm's commands; tests/shared/collector.sh uses real ones. */
#include "tests/test.h"
#include "workloads/sbatch/table.h"

#define RULE "--------------------------------------------------------------------------------\n"
#define COLLECT "PATH=$SCRATCH/bin:$PATH workloads/collect.sh $SCRATCH/site "

static void stand_in(const char *name, const char *script)
{
    g_autofree char *path = g_strconcat("bin/", name, NULL);
    g_autofree char *text = g_strconcat("#!/bin/sh\ncd \"$SCRATCH\"\n", script, "\n", NULL);
    shell("chmod +x %s", scratch_file(path, text));
}

/* For each line of the file `lines`, sacct has a job of ann's with that SubmitLine in every month;
 * a ~ is a line break. Job N's script is the file N.sh. */
static void install_cluster(const char *submit_lines)
{
    shell("mkdir $SCRATCH/bin");
    stand_in("scontrol", "[ \"$2\" != config ] || cat config");
    stand_in("sacctmgr", "exit 1");
    stand_in("sshare", "exit 1");
    stand_in("sdiag", "exit 1");
    stand_in(
        "sacct",
        "for word; do case $word in --helpformat) echo SubmitLine; exit;;\n"
        "--starttime=*) at=${word#*=};; --delimiter=*) d=${word#*=};; --jobs=*) ids=${word#*=};;\n"
        "esac; done\n"
        "for id in $(echo $ids | tr , ' '); do\n"
        "  printf 'Batch Script for %s\\n%s' $id '" RULE "'; cat $id.sh || exit; done\n"
        "[ $ids ] || awk -v d=$d -v at=$at '{\n"
        "  row = NR \"|my job|ann|a|p|||COMPLETED|\" at \"|\" at \"|\" at \"|Unknown|00:01:00|\"\n"
        "  row = row \"00:01:00|1|1|||1|1||n1|\" NR \"|\"\n"
        "  gsub(/[|]/, d, row); gsub(/~/, \"\\n\"); print row $0 d }' lines");
    scratch_file("lines", submit_lines);
    scratch_file("slurm.conf",
                 "NodeName=n1 Features=intel\nPartitionName=p Nodes=n1 Default=YES\n");
    shell("echo \"ClusterName = c\nSLURM_CONF = $SCRATCH/slurm.conf\" >$SCRATCH/config");
}

static const char *collected_lines(void)
{
    CHECK_INT(shell(COLLECT "2020-02 2020-02").status, 0);
    return shell("gzip -dc $SCRATCH/site/jobs-* | sed 1d | cut -d'|' -f24-").out;
}

static const char *collected_scripts(void)
{
    shell("echo AccountingStoreFlags = job_comment,job_script >>$SCRATCH/config");
    CHECK_INT(shell(COLLECT "2020-01 2020-02").status, 0);
    return shell("cat $SCRATCH/site/job-scripts.txt").out;
}

static bool folder_exists(void)
{
    return g_file_test(scratch_path("site"), G_FILE_TEST_EXISTS);
}

TEST(collect, makes_a_folder_that_replays)
{
    install_cluster("sbatch job.sh\n");
    CHECK_INT(shell(COLLECT "2019-11 2020-02").status, 0);
    CHECK_CONTAINS(shell("gresim run $SCRATCH/site --config $SCRATCH/site").out, "4 of 4 jobs ran");
    CHECK_CONTAINS(shell(COLLECT).err, "a folder that does not exist yet");
    CHECK(folder_exists());
}

TEST(collect, keeps_only_the_scheduling_options_of_a_command_line)
{
    static const char *const cases[][2] = {
        {"/usr/bin/sbatch -N2 --mem 4G -p gone job.sh -p SECRET",
         "sbatch -N2 --mem 4G -p gone hidden"},
        {"sbatch -Hn4 --part=x -C a|b -o log job.sh", "sbatch -Hn4 --part=x -C a|b hidden"},
        {"sbatch -J my job -c2 job.sh", "sbatch -c2 hidden"},
        {"sbatch -n1 : -n2 job.sh : -n3", "sbatch -n1 : -n2 hidden"},
        {"srun -n1 --pty a SECRET : -n2 b -n3", "srun -n1 hidden : -n2 hidden"},
        {"sbatch --export=ALL -x gone job -n 5", "sbatch --export=hidden -x gone hidden"},
        {"sbatch --exp=T=SECRET -c2 job.sh", "sbatch --exp=hidden -c2 hidden"},
        {"sbatch --export T=a -p SECRET -w n[1-2] job.sh -n 5",
         "sbatch --export=hidden -w n[1-2] hidden"},
        {"sbatch --comment=a SECRET -c2 job.sh", "sbatch --comment=hidden -c2 hidden"},
        {"sbatch --comment=SECRET job -n 5", "sbatch --comment=hidden hidden"},
        {"sbatch --comment=see a.txt --wrap=SECRET", "sbatch --comment=hidden --wrap=hidden"},
        {"sbatch --plugin-key=SECRET -c2 job.sh", "sbatch --plugin-key=hidden -c2 hidden"},
        {"sbatch -c2 --wrap=a|SECRET~b -t 1-2 --mem=4G -C intel -p p -d afterok:7 -o log",
         "sbatch -c2 --wrap=hidden -t 1-2 --mem=4G -C intel -p p -d afterok:7"},
        {"sbatch -N2 --export=K=SECRET job.sh SECRET", "sbatch -N2 --export=hidden hidden"},
        {"sbatch --wrap=head -n 5 SECRET --mem=4G", "sbatch --wrap=hidden --mem=4G"},
        {"sbatch --wrap head -n 5 SECRET", "sbatch --wrap=hidden"},
        {"sbatch --wra=sql -pSECRET", "sbatch --wrap=hidden"},
        {"sbatch --wrap=sql -p 123456 -c2", "sbatch --wrap=hidden -c2"},
        {"sbatch --wrap=a -n 5 --SECRET", "sbatch --wrap=hidden"},
        {"sbatch --wrap=wc -w /etc/hostname", "sbatch --wrap=hidden"},
        {"sbatch --wrap=ls -t", "sbatch --wrap=hidden"},
        {"sbatch --wrap=a -c2 --comment=b SECRET -N1",
         "sbatch --wrap=hidden -c2 --comment=hidden -N1"},
        {"", ""},
    };
    g_autoptr(GString) typed = g_string_new(NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_string_append_printf(typed, "%s\n", cases[i][0]);
        g_string_append_printf(kept, "%s\n", cases[i][1]);
    }
    install_cluster(typed->str);
    CHECK_TEXT(collected_lines(), kept->str);
}

TEST(collect, keeps_every_option_that_gresim_reads)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const SbatchOption *option = sbatch_options; option->name; option++) {
        if (!option->field || g_str_equal(option->name, "job-name"))
            continue;
        const char *value = option->syntax->arity == NEEDS_VALUE ? " 1" : "";
        g_string_append_printf(lines, "sbatch --%s%s -c2 hidden\n", option->name, value);
        if (option->letter)
            g_string_append_printf(lines, "sbatch -%c%s -c2 hidden\n", option->letter, value);
    }
    install_cluster(lines->str);
    CHECK_TEXT(collected_lines(), lines->str);
}

TEST(collect, keeps_only_the_directives_of_a_script)
{
    install_cluster("sbatch\nsbatch\nsbatch\nsbatch\n");
    scratch_file("1.sh",
                 "#!/bin/sh\n#SBATCH -J 'a # b' --export=A=a\\ SECRET -c2# SECRET\n\n"
                 "  #SBATCH SECRET\n#SCRON -J SECRET\n#SBATCH \"--wrap=a SECRET\" --comment\n"
                 "#SBATCH SECRET\n#SBATCH hetjob\n#SBATCH -N1\nSECRET\n#SBATCH -J SECRET");
    scratch_file("2.sh", "#!/bin/sh\n#SBATCH -N2");
    scratch_file("3.sh", "#!/bin/sh\n# This job was submitted through scrontab\n #SCRON -t 5\n"
                         "# crontab time request was: '@daily'\nSECRET\n");
    scratch_file("4.sh",
                 "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n#SBATCH -J SECRET\n");
    CHECK_TEXT(collected_scripts(),
               "Batch Script for 1\n" RULE "#SBATCH -J 'a # b' --export=hidden -c2\n"
               "#SBATCH --wrap=hidden --comment\n#SBATCH hidden\n#SBATCH hetjob\n#SBATCH -N1\n"
               "Batch Script for 2\n" RULE "#SBATCH -N2\n"
               "Batch Script for 3\n" RULE "#SCRON -t 5\n"
               "Batch Script for 4\n" RULE);
}

TEST(collect, takes_no_text_of_a_script_for_a_heading)
{
    install_cluster("sbatch\nsbatch\nsbatch\n");
    scratch_file("1.sh", "cat <<END\nBatch Script for 2\n" RULE "#SBATCH -J SECRET\nEND\n");
    scratch_file("2.sh", "#SBATCH -N2\nBatch Script for 2\n" RULE "#SBATCH -J SECRET\n");
    scratch_file("3.sh", "echo Batch Script for 4111\n" RULE "#SBATCH -J SECRET\n");
    CHECK_TEXT(collected_scripts(), "Batch Script for 1\n" RULE "Batch Script for 2\n" RULE
                                    "#SBATCH -N2\nBatch Script for 3\n" RULE);
}

TEST(collect, saves_no_password)
{
    install_cluster("sbatch\n");
    shell("cd $SCRATCH; echo 'AccountingStoragePass   = a SECRET\n"
          "JobCompLoc              = https://me:SECRET@host/jobs' >>config\n"
          "echo 'MaxJobCount=9 jobcomppass=SECRET # SECRET\n#JobCompPass=SECRET\n"
          "JobCompParams=a,sasl.password=SECRET' >>slurm.conf\n"
          "echo 'Include more.conf' >gres.conf\n"
          "echo 'api_token = \"a SECRET\"; bypass = true' >job_submit.lua");
    CHECK_INT(shell(COLLECT "2020-02 2020-02").status, 0);
    CHECK_TEXT(shell("grep -r SECRET $SCRATCH/site").out, "");
    CHECK_CONTAINS(shell("cat $SCRATCH/site/slurm.conf").out, "MaxJobCount=9 ");
    CHECK_TEXT(shell("cat $SCRATCH/site/*.lua").out, "api_token = \"hidden\"; bypass = true\n");
    CHECK(!g_file_test(scratch_path("site/gres.conf"), G_FILE_TEST_EXISTS));
}

TEST(collect, lists_the_members_of_groups_that_the_site_names)
{
    install_cluster("sbatch\n");
    shell("echo PartitionName=q AllowGroups=lab,gone >>$SCRATCH/slurm.conf");
    /* ann is not among the users that the directory lists. */
    stand_in("getent",
             "case $* in *' lab') echo lab:SECRET:7:bo,cy;; *' ann') echo ann:x:1:7:::;;\n"
             "passwd) echo 'cy:x:2:7:::\ndi:x:3:7:::\ned:x:4:8:::';; *) exit 2;; esac");
    CHECK_CONTAINS(shell(COLLECT "2020-02 2020-02").err, "no group gone");
    CHECK_TEXT(shell("cat $SCRATCH/site/groups.txt").out, "lab:x:7:bo,cy,di,ann\n");
}

TEST(collect, refuses_what_may_be_one_users_jobs)
{
    install_cluster("sbatch\n");
    stand_in("id", "[ $1 = -u ] && echo 1001 || echo ann");
    Outcome outcome = shell(COLLECT "2020-02 2020-02");
    CHECK_INT(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "AdminLevel is Operator");
    CHECK(!folder_exists());
    stand_in("id", "[ $1 = -u ] && echo 1002 || echo bo");
    stand_in("sacctmgr", "case $* in *withcoord*) echo b,a;; *) exit 1;; esac");
    CHECK_INT(shell(COLLECT "2020-02 2020-02").status, 2);
    stand_in("sacctmgr", "case $* in *withcoord*) echo b,aa;; *) exit 1;; esac");
    CHECK_INT(shell(COLLECT "2020-02 2020-02").status, 0);
}

TEST(collect, leaves_nothing_that_is_not_whole)
{
    static const char *const faults[][2] = {
        {"case $* in *starttime=2020-02*) echo lost the database >&2; exit 1;; esac",
         "lost the database"},
        {"echo Too wide of a date range in query >&2; exit 1", "Too wide"},
        {"echo half a row", "cannot save all"},
        {"[ $1 = --helpformat ] || kill $(cat pid)", ""},
    };
    install_cluster("");
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        stand_in("sacct", faults[i][0]);
        Outcome outcome =
            shell("sh -c 'echo $$ >$SCRATCH/pid; exec env " COLLECT "2020-01 2020-02'");
        CHECK_INT(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, faults[i][1]);
        CHECK(!folder_exists());
    }
}
