package live

import "testing"

func TestAShowIsAFetchWhereverItsFlagsStand(t *testing.T) {
	for command, want := range map[string]bool{
		`gobstopper show 0123abcd4567 --grep FAIL -C 3`:    true,
		`gobstopper show --grep 'no such' -i 0123abcd4567`: true,
		`gobstopper show -A2 --grep=x \"0123abcd4567\"`:    true,
		`gobstopper show --help`:                           false,
		`grep 'gobstopper show' 0123abcd4567.log`:          false,
	} {
		if got := shows("Bash", []byte(`{"command":"`+command+`"}`)); got != want {
			t.Errorf("%s is a fetch: %v", command, got)
		}
	}
}
