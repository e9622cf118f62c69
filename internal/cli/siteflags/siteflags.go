// Package siteflags has the flags that name a site and change it, and reads the site's files.
package siteflags

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/slurm/export"
	"tracekit/internal/study/sites"
	"tracekit/internal/view/siteview"
	"tracekit/replay/site"
)

// Category is the heading of the flags in a command's help.
const Category = "Site"

// SiteFlag is --site.
func SiteFlag() cli.Flag {
	return &cli.StringFlag{
		Category: Category,
		Name:     "site",
		Usage:    "SITE: its real rules: a TOML file, a folder exported from Slurm, or auto",
	}
}

// Flags are --site and --set.
func Flags() []cli.Flag {
	set := &cli.StringSliceFlag{
		Category: Category,
		Name:     "set",
		Usage:    "KEY=VALUE: change the site, by our names or Slurm's; may be repeated",
	}
	return []cli.Flag{SiteFlag(), set}
}

// Site is what Flags say.
type Site struct {
	Name    string // a file, a folder or sites.Auto; empty if no site is given
	Changes []sites.Change
}

// Read reads Flags, or SiteFlag alone.
func Read(f *command.Flags) Site {
	s := Site{Name: command.Parsed(f, "site", ParseName)}
	for _, text := range f.StringSlice("set") {
		change, err := sites.ParseChange(text)
		f.Check("set", text, err)
		s.Changes = append(s.Changes, change)
	}
	NeedSite(f, "set")
	return s
}

// ParseName takes the name of a site.
func ParseName(text string) (string, error) {
	if text == "" || text == "-" {
		return "", errors.New("name a TOML file, a folder exported from Slurm, or auto")
	}
	return text, nil
}

// NeedSite refuses each of the named flags that is set without --site.
func NeedSite(f *command.Flags, names ...string) {
	for _, name := range names {
		if f.IsSet(name) && !f.IsSet("site") {
			const advice = "add --site with a TOML file or a folder exported from Slurm, or --site auto"
			f.Refuse(fmt.Errorf("%s needs a site; %s", command.Dashed(name), advice))
		}
	}
}

// Load reads the named site, and gives the warnings about it. Its errors name the file.
func Load(c *command.Console, name string) (sites.Source, error) {
	source := sites.Source{Name: name}
	if name == sites.Auto {
		return source, nil
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return source, fmt.Errorf("%s: no such site; name a TOML file, a folder exported from Slurm, or auto", name)
	}
	if filepath.Base(name) == "slurm.conf" {
		return source, fmt.Errorf("%s: Slurm's rules are in several files; name the folder that has them", name)
	}
	if err != nil || !info.IsDir() {
		source.Site, err = command.ReadFile(c, name, site.Read)
		return source, err
	}

	var warnings []export.Warning
	source.Site, warnings, err = export.ReadSite(os.DirFS(name))
	for _, warning := range warnings {
		c.NoticeAbout(name, siteview.ExportWarning(warning))
	}
	return source, command.About(name, err)
}

// LogPath returns the job log of a folder that was exported from Slurm, and any other path as it is.
func LogPath(path string) string {
	inside := filepath.Join(path, "sacct.txt")
	if _, err := os.Stat(inside); err == nil && path != "" && path != "-" {
		return inside
	}
	return path
}

// About is command.About for the errors of package sites. A change that cannot be made is wrong usage.
func About(logPath string, err error) error {
	if _, ok := errors.AsType[*sites.ChangeError](err); ok {
		return command.UsageError{Err: err}
	}
	return command.About(logPath, err)
}
