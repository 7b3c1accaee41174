package secret

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func hide(text string, isCode bool) string {
	masked, _ := Hide([]byte(text), isCode)
	return string(masked)
}

// placeOf is what stands for the secret in a pattern.
func placeOf(pattern string) string {
	if strings.Contains(pattern, "%") {
		return "%"
	}
	return "*"
}

func TestASecretIsKnownByItsPlace(t *testing.T) {
	for _, pattern := range []string{
		"DB_PASSWORD=*", "export api_key='*'", `{"accessToken": "*"}`, `{\"client_secret\":\"*"}`, "password: *\nnext", "password *", "the password is *",
		"SECRET_KEY_BASE=*", "DB_PASSWORD_STAGING=*", "Authorization: Bearer *", "--token * --fast", "<password>*</password>", "'auth' => '*'", "MYSQL_PWD=*", "SMTP_PASS = *",
		"postgres://app:*@db:5432/shop", "redis://:*@cache", "app:*@tcp(db)/shop", "https://h/x?access_token=*", "AccountKey=*",
		"STRIPE_KEY_PROD=*", "TOKEN_VALUE=*", `DB_PASSWORD: str = "*"`, "define('DB_PASSWORD', '*')", "- name: DB_PASSWORD\n  value: *", "**Password:** %",
		"PASSWORD=$*", "PASSWORD=f(*", "curl -u admin:* h", "mysql -p* shop", "IDENTIFIED BY '*'", "Cookie: a=1; b=*", "https://*@host", "db://app:12/*@db",
	} {
		for _, value := range []string{"lantern42parcel", "Tr0ub4dor_3"} {
			if got := hide(strings.Replace(pattern, placeOf(pattern), value, 1), false); strings.Contains(got, value[:5]) || !strings.Contains(got, Mask) {
				t.Errorf("%q gives %q", pattern, got)
			}
		}
	}
	for text, want := range map[string]string{
		"password=sunshine":                "password=***",
		"https://me:p@ss/w0rd@host/":       "https://me:******@host/",
		"password = \"open sesame\" # old": "password = \"***\" # old",
		"-----BEGIN RSA PRIVATE KEY-----\nab_cd/ef\n-----END RSA PRIVATE KEY-----": "-----BEGIN***-----END RSA PRIVATE KEY-----",
	} {
		if got := hide(text, false); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestRandomKeysAreKnownByTheirShape(t *testing.T) {
	const lowers, uppers, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		prefix, alphabet string
		length           int
	}{
		{"", lowers + uppers + digits, 24}, {"", lowers + uppers + digits + "+/", 40}, {"", lowers + digits, 32}, {"", digits + "abcdef", 32},
		{"acme_prod_", lowers + uppers + digits + "_-", 40}, {"AKIA", uppers + "234567", 16}, {"sk-", lowers, 48},
	} {
		missed := 0
		for range 1000 {
			key := []byte(c.prefix)
			for range c.length {
				key = append(key, c.alphabet[random.IntN(len(c.alphabet))])
			}
			if hide("saw "+string(key)+" here", true) != "saw *** here" {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("%d of 1000 keys like %+v are not masked whole", missed, c)
		}
	}
}

func TestNamesAndMessagesStay(t *testing.T) {
	for _, text := range []string{
		"TestFetchCommitGraphRequiresV2 TestHTTPServerOverTLS EMBEDDING_BATCH_SIZE internal/gitproto/smarthttp_test.go rollout-2026-04-06T18-46-22",
		"error: the token expired at noon", "invalid key: missing", "token = parseToken(line)", "password=$DB_PASSWORD",
		"git@example.com:shop/app.git", "http://localhost:4873/@shop/app", "a.go:12:me@example.com", "-----BEGIN CERTIFICATE-----",
	} {
		if got := hide(text, false); got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
	if text := "token := nextToken\nsecret: cfg.Secret"; hide(text, true) != text {
		t.Errorf("code becomes %q", hide(text, true))
	}
}

func TestOnlySecretsAreTakenOut(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"password", "=", ":", "@", "://", " ", "\n", `"`, `\`, "-----BEGIN", " PRIVATE KEY", "a1B2c3D4e5F6g7H8", ".", "/", "é", "key"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "text"), "")
		masked, secrets := Hide([]byte(text), rapid.Bool().Draw(t, "code"))
		whole := string(masked)
		for _, value := range secrets {
			whole = strings.Replace(whole, Mask, string(value), 1)
		}
		if whole != text {
			t.Fatalf("%q and %q make %q", masked, secrets, whole)
		}
	})
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}
