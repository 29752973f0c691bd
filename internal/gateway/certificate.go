package gateway

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// reloadingTLS reads the pair again for a handshake, at most once a second. While the files do not
// make a pair, the last good one serves.
func reloadingTLS(certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	var current atomic.Pointer[tls.Certificate]
	load := func() error {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err == nil {
			current.Store(&pair)
		}
		return err
	}
	if err := load(); err != nil {
		return nil, fmt.Errorf("--tls.cert-file and --tls.key-file: %w", err)
	}
	reload, warning := rate.Sometimes{Interval: time.Second}, rate.Sometimes{Interval: time.Minute}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		reload.Do(func() {
			if err := load(); err != nil {
				warning.Do(func() { logger.Warn("Cannot read the certificate; the last good one stays in force", "err", err) })
			}
		})
		return current.Load(), nil
	}}, nil
}
