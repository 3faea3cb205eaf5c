# shellcheck shell=bash
# Sourced by the tests here, whose first argument is the program. They work in a scratch folder.

project=$(realpath "$(dirname "$0")/../..")
assay=$(realpath "$1")
scratch=$(mktemp --directory)
cd "$scratch" || exit
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

fail() {
  echo "FAILED: $*" >&2
  tail --lines=20 ./*.log >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  rm -r "$scratch"
  exit 77
}

# Tries a command for up to two minutes.
eventually() {
  for _ in {1..1200}; do
    "$@" && return
    sleep 0.1
  done
  fail "waited in vain for: $*"
}

# Starts a private Slurm that ends with the test, or skips the test. The arguments are more lines for slurm.conf.
# shellcheck disable=SC2120
start_slurm() {
  [[ -x /usr/sbin/slurmctld && -x /usr/sbin/slurmd && -x /usr/sbin/munged ]] || skip "Slurm is not installed"
  export SLURM_CONF=$scratch/slurm/slurm.conf
  trap '"$project/cluster/private-slurm" stop "$scratch/slurm"; cd / && rm -r "$scratch"' EXIT
  FIRST_PORT=$((20000 + RANDOM % 10000)) "$project/cluster/private-slurm" start slurm "$@" || fail "Slurm did not start"
}

# Sets `campaign` to a check with a probability and two rewards, and `expected` to its undisturbed results.
plan_campaign() { plan_command check "$project/examples/voter.prism" "$project/examples/voter.props" --seed 11 "$@"; }

plan_command() {
  campaign=("$@")
  rm -f undisturbed.h5
  "$assay" "${campaign[@]}" --out undisturbed.h5 >/dev/null 2>&1
  expected=$(results_in undisturbed.h5) || fail "cannot run: ${campaign[*]}"
}

# Writes a model with SIZE^3 states and 24 steps from each, so that a search takes long in little memory.
write_counters() {
  cat >counters.req <<END
const SIZE : int = $1;
input which : int in [0, 2];
input stride : int in [1, 8];
var digit : int[3] in [0, SIZE - 1];
initial mode Count { every tick { digit[which] = (digit[which] + stride) % SIZE; } }
END
}

# The third column is left out, because it has the model's path.
results_in() {
  "$assay" report "$1" --csv "$scratch/results.csv" --force 2>/dev/null && cut -d , -f 1,2,4- "$scratch/results.csv"
}
state_of() { "$assay" status "$1" --brief 2>/dev/null | cut -d ' ' -f 1; }
has_state() { [[ $(state_of "$1") == "$2" ]]; }

progress_of() {
  local progress
  progress=$("$assay" status "$1" --kept 2>/dev/null)
  echo "${progress:-0}"
}
is_past() { (($(progress_of "$1") > $2)); }

expect_undisturbed() {
  has_state "$1" complete || fail "$1 is not complete"
  [[ -n $expected && $(results_in "$1") == "$expected" ]] || fail "$1 differs from the undisturbed campaign"
  [[ ! -e $1.journal ]] || fail "$1 still has a journal"
  [[ ! -e $1.checkpoints ]] || fail "$1 still has checkpoints"
}

# Whether each of so many ranks has made some of the runs.
all_ranks_worked() { (($("$assay" status "$1" --json | grep -cE '"runs_per_second": (0\.0*)?[1-9]') == $2)); }
