package export

import (
	"cmp"
	"slices"
	"strings"

	"tracekit/replay/site"
)

func (c config) enforcesLimits() bool {
	enforced := list(c.settings.text("AccountingStorageEnforce"))
	return slices.ContainsFunc(enforced, func(word string) bool {
		return hasName([]string{"limits", "safe", "all", "2"}, word)
	})
}

func (c config) hasDatabase() bool {
	return !isOff(c.settings.text("AccountingStorageType", "DefaultStorageType"))
}

// enforcements are the words of AccountingStorageEnforce.
var enforcements = strings.Fields("all associations limits nojobs none nosteps qos safe wckeys 0 1 2")

// readAccounting reads the accounts, the QOSs, their limits, and the usage before the log.
func (r *reader) readAccounting(c config) {
	if r.err != nil {
		return
	}
	enforced, _ := c.settings.field("AccountingStorageEnforce")
	for _, word := range list(enforced.value) {
		if !hasName(enforcements, word) {
			r.failAt(enforced, &unknownWords{words: []string{word}, valid: enforcements})
		}
	}

	weights := cmp.Or(r.site.Multifactor, new(site.Multifactor))
	needsAssociations := c.enforcesLimits() || weights.FairShare > 0 || weights.Association > 0
	associations := r.readRules(c, associationsFile, needsAssociations, associationLimits,
		"Account", "User", "ParentName", "Share")
	qos := r.readRules(c, qosFile, c.enforcesLimits() || weights.QOS > 0, qosLimits, "Name", "Priority")

	tree := r.addAccounts(associations)
	r.addQOS(qos)
	if c.enforcesLimits() {
		r.addQOSLimits(c, qos, associations)
		r.addAssociationLimits(tree)
	}
	r.readUsage(tree)
}

// readRules reads one of sacctmgr's tables, and tells what it lacks.
func (r *reader) readRules(c config, file string, isNeeded bool, limits []limitColumn, columns ...string) []record {
	header, rows, found := r.readTable(file, columns...)
	switch {
	case !found && isNeeded && c.hasDatabase():
		r.fail(Place{}, "the folder lacks %s, which this site's limits or priority need; make it with: %s",
			file, Command(file))
	case !found && (isNeeded || c.hasDatabase()):
		r.warn(Warning{Kind: MissingFile, Name: file})
	case found && c.enforcesLimits():
		for _, limit := range limits {
			if _, has := header.field(limit.name); !has {
				r.warn(Warning{Kind: MissingColumn, At: Place{File: file}, Name: limit.name})
			}
		}
	}

	kept := r.ofCluster(c, rows)
	if len(rows) > 0 && len(kept) == 0 {
		r.fail(rows[0].at, "this is of the cluster %q, but ClusterName is %q",
			rows[0].text("Cluster"), c.settings.text("ClusterName"))
	}
	return kept
}

// associationTree holds the rows of sacctmgr's associations.
type associationTree struct {
	rows     []record
	accounts map[string]record   // by name
	users    map[string][]record // by name, in all accounts
	index    map[string]int      // of each account in the site's
}

// above returns an account and all above it, from the bottom. It ends even if they form a ring.
func (t associationTree) above(account string) []string {
	var names []string
	for account != "" && !slices.Contains(names, account) {
		names = append(names, account)
		row := t.accounts[account]
		account = row.text("ParentName")
	}
	return names
}

// inherited returns the value that the nearest of some accounts has in a column.
func (t associationTree) inherited(accounts []string, column string) record {
	for _, name := range accounts {
		if row := t.accounts[name]; row.text(column) != "" {
			return row
		}
	}
	return record{}
}

func (r *reader) addAccounts(rows []record) associationTree {
	t := associationTree{
		rows:     rows,
		accounts: map[string]record{},
		users:    map[string][]record{},
		index:    map[string]int{},
	}
	for _, row := range rows {
		if user := row.text("User"); user != "" {
			t.users[user] = append(t.users[user], row)
			continue
		}
		name := row.text("Account")
		if _, twice := t.accounts[name]; twice {
			r.fail(row.at, "the account %q is listed twice; if there are several clusters, set ClusterName", name)
		}
		t.accounts[name] = row
		t.index[name] = len(r.site.Accounts)
		account := site.Account{Name: name, Parent: row.text("ParentName")}
		account.Shares, account.PassUp = r.sharesOf(row)
		r.site.Accounts = append(r.site.Accounts, account)
	}

	for _, row := range rows {
		for _, name := range []string{row.text("Account"), row.text("ParentName")} {
			if _, known := t.accounts[name]; !known && name != "" {
				r.fail(row.at, "the account %q has no line of its own; make the file with: %s",
					name, Command(associationsFile))
			}
		}
		if row.text("User") != "" && r.err == nil {
			r.addUser(t, row)
		}
	}
	return t
}

func (r *reader) addUser(t associationTree, row record) {
	index, known := t.index[row.text("Account")]
	if !known {
		r.fail(row.at, "the user has no account")
		return
	}
	account := &r.site.Accounts[index]
	user := site.User{Name: row.text("User")}
	if slices.ContainsFunc(account.Users, func(u site.User) bool { return u.Name == user.Name }) {
		r.name(partitionShares, scopeOf(row))
		return
	}

	var ofParent bool
	user.Shares, ofParent = r.sharesOf(row)
	r.nameIf(ofParent, "Share=parent", scopeOf(row))
	if row.text("Priority") == "" {
		row = t.inherited(t.above(account.Name), "Priority")
	}
	user.Priority = float64(r.count(row, "Priority"))
	account.Users = append(account.Users, user)
}

func (r *reader) sharesOf(row record) (shares float64, ofParent bool) {
	if strings.EqualFold(row.text("Share"), "parent") {
		return 1, true
	}
	return parsed(r, row, parseWeight, 1, "Share"), false
}

// harmlessQOSFlags are followed, or act only at submit or on limits that are named themselves.
var harmlessQOSFlags = []string{
	"DenyOnLimit", "NoDecay", "OverPartQOS", "PartitionMaxNodes", "PartitionMinNodes", "PartitionTimeLimit",
	"RequiresReservation", "UsageFactorSafe",
}

func (r *reader) addQOS(rows []record) {
	for _, row := range rows {
		flags := list(row.text("Flags"))
		q := site.QOS{
			Name:        row.text("Name"),
			Priority:    float64(r.count(row, "Priority")),
			UsageFactor: parsed(r, row, parseScaled, 1, "UsageFactor"),
			AnyTime:     hasName(flags, "PartitionTimeLimit"),
			AnyMinNodes: hasName(flags, "PartitionMinNodes"),
			AnyMaxNodes: hasName(flags, "PartitionMaxNodes"),
		}
		r.site.QOS = append(r.site.QOS, q)
		for _, flag := range flags {
			r.nameIf(!hasName(harmlessQOSFlags, flag), "Flags="+flag, scope{kind: inQOS, name: q.Name})
		}
	}
}

// readUsage reads what sshare printed when the log began. Its output has no time, so only a
// file that the user has named for it counts: the usage of today includes the log's own jobs.
func (r *reader) readUsage(t associationTree) {
	_, rows, _ := r.readTable(usageFile, "Account", "User", "RawUsage")
	for _, row := range rows {
		index, known := t.index[row.text("Account")]
		if !known {
			continue // it has been deleted, and competes with nobody
		}
		users := r.site.Accounts[index].Users
		if i := slices.IndexFunc(users, func(u site.User) bool { return u.Name == row.text("User") }); i >= 0 {
			users[i].Usage += parsed(r, row, parseScaled, 0, "RawUsage")
		}
	}
}
