package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
)

// authorityVariables name the files of certificates that the clients trust beside the system's.
var authorityVariables = []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"}

// newTransport reaches an upstream as a client would: through the environment's web proxy, and trusting its authorities.
func newTransport(notice func(string)) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression = true // the client says what it accepts
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	var roots *x509.CertPool // nil stands for the system's
	for _, name := range authorityVariables {
		path := os.Getenv(name)
		if path == "" {
			continue
		}
		certificates, err := os.ReadFile(path)
		if err == nil && roots == nil {
			roots, err = x509.SystemCertPool()
		}
		if err != nil {
			notice(fmt.Sprintf("%s is not used: %v", name, err))
		} else if !roots.AppendCertsFromPEM(certificates) {
			notice(fmt.Sprintf("%s is not used: %s holds no PEM certificate", name, path))
		}
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	certificates, err := ClientCertificates(os.Getenv)
	if err != nil {
		notice(err.Error())
	}
	transport.TLSClientConfig.Certificates = certificates
	return transport
}

// ClientCertificates loads the certificate with which Claude Code's environment has it identify itself to a gateway, if any.
func ClientCertificates(getenv func(string) string) ([]tls.Certificate, error) {
	certificateFile := getenv("CLAUDE_CODE_CLIENT_CERT")
	if certificateFile == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(certificateFile, getenv("CLAUDE_CODE_CLIENT_KEY"))
	if err != nil {
		return nil, fmt.Errorf("the proxy can't use CLAUDE_CODE_CLIENT_CERT, which needs a key without a passphrase: %w", err)
	}
	return []tls.Certificate{certificate}, nil
}
