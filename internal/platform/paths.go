package platform

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Comparable respells a path, or a pattern of paths, so that the spellings which the system's usual file system takes
// for one are equal. It looks at no file: for one that exists, [os.SameFile] is surer.
func (s System) Comparable(path string) string {
	switch s {
	case MacOS:
		return withoutPrivate(strings.ToLower(norm.NFC.String(path)))
	case Windows:
		path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
		if share, found := strings.CutPrefix(path, "//?/unc/"); found {
			return "//" + share
		}
		return strings.TrimPrefix(path, "//?/")
	default:
		return path
	}
}

// withoutPrivate gives the short name of the folders that macOS links into /private. A client records the long one.
func withoutPrivate(path string) string {
	for _, link := range []string{"/tmp/", "/var/", "/etc/"} {
		if strings.HasPrefix(path+"/", "/private"+link) {
			return strings.TrimPrefix(path, "/private")
		}
	}
	return path
}
