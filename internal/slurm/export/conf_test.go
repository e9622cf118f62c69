package export_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"tracekit/internal/slurm/export"
	"tracekit/job"
	"tracekit/replay/site"
)

// files is an export, by the names of its files.
type files map[string]string

func (f files) folder() fstest.MapFS {
	folder := fstest.MapFS{}
	for name, text := range f {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

func (f files) with(name, text string) files {
	changed := maps.Clone(f)
	changed[name] = text
	return changed
}

const smallConf = "NodeName=c[1-4] CPUs=8\nPartitionName=p Nodes=ALL\n"

func conf(more string) files { return files{"slurm.conf": smallConf + more} }

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func warningsOf(warnings []export.Warning, kinds ...export.WarningKind) []export.Warning {
	return slices.DeleteFunc(warnings, func(w export.Warning) bool { return !slices.Contains(kinds, w.Kind) })
}

var richConf = files{
	"slurm.conf": `clustername=Demo # a comment
SELECTTYPE = select/cons_tres  SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
Include /etc/slurm/conf.d/%c-nodes.conf
NodeSet=fast Feature=nvme
PartitionName=DEFAULT MaxTime=1-12 PriorityTier=2
PartitionName=all Nodes=n[8-11],\
fast \
  Default=YES DefaultTime=90:01 TRESBillingWeights="CPU=1.0,Mem=0.25G,GRES/gpu=2"
PartitionName=DEFAULT MaxNodes=2
PartitionName=wide Nodes=n[10-11],spare OverSubscribe=EXCLUSIVE MaxTime=UNLIMITED DefMemPerCPU=500 LLN=yes Priority=7
PartitionName=empty Nodes= State=UP
`,
	"conf.d/demo-nodes.conf": `NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000
NodeName=n[10-11],n[8-9] MemSpecLimit=1000
NodeName=gpu-r[1-2]x[01-02] CPUs=8 CoreSpecCount=1 Gres=gpu:2 Feature=ib,nvme Weight=5
NodeName=login
NodeName=spare State=FUTURE
`,
	"gres.conf": "NodeName=gpu-r[1-2]x[01-02] Name=gpu Type=a100 File=/dev/nvidia[0-1]\n",
}

func TestSlurmConf(t *testing.T) {
	s, warnings := readSite(t, richConf.folder())
	check(t, s.Nodes, []site.NodeClass{
		{Name: "gpu-r", Count: 4, Procs: 7, Memory: 9000, GPUs: 2, GPUType: "a100", Weight: 5},
		{Name: "n8", Count: 2, Procs: 16, Threads: 2, Memory: 8000, Weight: 1},
		{Name: "n10", Count: 2, Procs: 16, Threads: 2, Memory: 8000, Weight: 1},
	})
	check(t, s.Partitions, []site.Partition{
		{
			Name: "all", Classes: []string{"gpu-r", "n8", "n10"}, Default: true, Tier: 2, Priority: 1,
			MaxTime: 36 * job.Hour, DefaultTime: 91 * job.Minute, DefaultMemory: 1000,
			Billing: site.Billing{Procs: 1, Memory: 0.25, GPUs: 2},
		},
		{
			Name: "wide", Classes: []string{"n10"}, Tier: 7, Priority: 7, MaxNodes: 2, DefaultMemory: 500,
			Exclusive: true, LeastLoaded: true,
		},
	})
	check(t, warningsOf(warnings, export.EmptyPartition, export.UnusedNodes, export.UnknownKey), []export.Warning{
		{Kind: export.EmptyPartition, At: export.Place{File: "slurm.conf", Line: 12}, Name: "empty"},
		{Kind: export.UnusedNodes, Name: "login", Count: 1},
	})

	saved := files{}
	for name, text := range richConf {
		saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	onWindows, _ := readSite(t, saved.folder())
	check(t, onWindows, s)
}

func TestDefaultsDependOnTheVersion(t *testing.T) {
	// Whether jobs get whole nodes, the priority has factors, and planned ends are rounded up.
	for version, want := range map[string][3]bool{
		"22.05.8": {true, false, false},
		"23.02.7": {true, false, false},
		"23.11.4": {false, true, false},
		"24.05.0": {false, true, false},
		"24.11.1": {false, true, true},
	} {
		s, _ := readSite(t, conf("").with("scontrol-config.txt", "SLURM_VERSION = "+version).folder())
		if got := [3]bool{s.Partitions[0].Exclusive, s.Multifactor != nil, s.Scheduler.Slurm.RoundEndUp}; got != want {
			t.Errorf("%s: got %v, want %v", version, got, want)
		}
	}
}

func TestScontrolWinsWithAWarning(t *testing.T) {
	s, warnings := readSite(t, conf("PriorityWeightAge=5").
		with("scontrol-config.txt", "PriorityWeightAge = 7\nSLURM_VERSION = 25.05.1").
		with("scontrol-nodes.txt", "NodeName=c1 CPUTot=4 Weight=1 Reason=too hot Weight=9\nNodeName=c2 CPUTot=4\n").
		folder())
	check(t, s.Multifactor.Age, 7)
	check(t, s.Nodes, []site.NodeClass{{Name: "c", Count: 2, Procs: 4, Weight: 1}})
	check(t, warningsOf(warnings, export.Overridden), []export.Warning{
		{Kind: export.Overridden, Name: "scontrol-config.txt"},
		{Kind: export.Overridden, Name: "scontrol-nodes.txt"},
	})
}

func TestUnknownKeysThatMayBeNewGetAWarning(t *testing.T) {
	s, warnings := readSite(t, conf("SlurmdPortt=1\nPriorityWeightLuck=5\nSchedulerParameters=bf_windows=5").folder())
	var got []string
	for _, w := range warningsOf(warnings, export.UnknownKey) {
		got = append(got, w.At.String()+" "+w.Name)
	}
	check(t, got, []string{
		"slurm.conf, line 3 SlurmdPortt", "slurm.conf, line 4 PriorityWeightLuck", "slurm.conf, line 5 bf_windows",
	})
	check(t, s.NotModelled, []string{"PriorityWeightLuck", "SchedulerParameters=bf_windows"})
}

func TestBadExports(t *testing.T) {
	const database = "AccountingStorageType=accounting_storage/slurmdbd\n"
	const header = "Account|User|ParentName|Share\n"
	associations := func(text string) files { return conf("").with("sacctmgr-assoc.txt", text) }
	for want, f := range map[string]files{
		"make that with: scontrol show config > scontrol-config.txt":   {},
		`line 3: unknown key "PriorityWieghtAge"; did you mean Priori`: conf("PriorityWieghtAge=1"),
		`line 3: unknown key "RealMemroy"; did you mean RealMemory?`:   conf("NodeName=x RealMemroy=1"),
		`line 3: unknown key "NodeNam"; did you mean NodeName?`:        conf("NodeNam=x"),
		`line 3: PriorityWeightAge is "-5": expected a whole number`:   conf("PriorityWeightAge=-5"),
		`line 3: MaxTime is "2h": expected minutes`:                    conf("PartitionName=q Nodes=c1 MaxTime=2h"),
		"bf_window: expected a whole number from 1 up":                 conf("SchedulerParameters=bf_window=0"),
		`"limts" is unknown; did you mean limits?`:                     conf("AccountingStorageEnforce=limts"),
		`line 3: expected Key=value, but found "hello"`:                conf("hello"),
		`line 3: no NodeName or NodeSet describes "c5"`:                conf("PartitionName=q Nodes=c[4-5]"),
		`line 3: the node "c2" is described twice`:                     conf("NodeName=c2"),
		`line 3: the partition "p" is described twice`:                 conf("PartitionName=p Nodes=c1"),
		"expected a list of hosts":                                     conf("NodeName=x[3-1]"),
		"it has over 1000000 hosts":                                    conf("NodeName=x[1-99999]y[1-99999]"),
		`line 3: the included file "more.conf" is not in the folder`:   conf("include more.conf"),
		"includes itself":            conf("include a").with("a", "include a\ninclude a"),
		"no partition with nodes":    {"slurm.conf": "ClusterName=x"},
		"line 1: this is a binary":   {"slurm.conf": "a\x00\x01"},
		"it has no SLURM_VERSION":    conf("").with("scontrol-config.txt", "ClusterName = x"),
		"line 1: expected NodeName=": conf("").with("scontrol-nodes.txt", "slurm_load_node error"),

		"make it with: sacctmgr -P show assoc":   conf(database + "PriorityWeightFairshare=1"),
		"make it with: sacctmgr -P show qos":     conf(database + "PriorityWeightQOS=1"),
		"there is no column Account between |":   associations("Account  User  Share"),
		"line 2: the line has 2 fields":          associations(header + "root|"),
		`line 2: the account "x" has no line of`: associations(header + "x|ana||1"),
		"is below itself":                        associations(header + "a||b|1\nb||a|1"),
	} {
		if _, _, err := export.ReadSite(f.folder()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzReadSite(f *testing.F) {
	whole := maps.Clone(richConf)
	maps.Copy(whole, accounting)
	maps.Copy(whole, outages)
	const more = "AccountingStorageEnforce=safe\nSchedulerParameters=defer,bf_window=9"
	whole["slurm.conf"] = richConf["slurm.conf"] + more
	names := slices.Sorted(maps.Keys(whole))
	names = append(names, "scontrol-config.txt", "scontrol-nodes.txt", "scontrol-partitions.txt")
	for i, name := range names {
		f.Add(uint8(i), whole[name])
	}
	f.Add(uint8(len(names)-3), "SLURM_VERSION = 22.05.8\nPriorityFlags = MAX_TRES\nOverTimeLimit = 1 min")
	f.Add(uint8(len(names)-2), "NodeName=n8 CPUTot=4\n Gres=gpu:a:2(S:0,1),shard:4")
	f.Add(uint8(len(names)-1), "PartitionName=p\n Nodes=n[8-9] MaxTime=1-00:00:00")

	f.Fuzz(func(t *testing.T, which uint8, text string) {
		folder := whole.with(names[int(which)%len(names)], text).folder()
		s, warnings, err := export.ReadSite(folder)
		if err != nil {
			return
		}
		again, warningsAgain := readSite(t, folder)
		check(t, again, s)
		check(t, warningsAgain, warnings)
		if items := export.NotModelled(s, new(job.Table)); (len(items) == 0) != (len(s.NotModelled) == 0) {
			t.Errorf("%q gives %v", s.NotModelled, items)
		}
	})
}
