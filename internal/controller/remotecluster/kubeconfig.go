package remotecluster

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// kubeconfig is one context of a kubeconfig.
type kubeconfig struct {
	admin *rest.Config
	// endpoint is the part that the gateway gets too. It has none of the user's credentials.
	endpoint gatewayplan.Cluster
}

// parseKubeconfig only decodes with clientcmd, whose validation would open the files that a
// kubeconfig names. Its errors repeat nothing of the text but names of contexts and clusters.
func parseKubeconfig(text []byte, contextName string) (*kubeconfig, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, errors.New("it is not text: save it as UTF-8")
	}
	file, err := clientcmd.Load(text)
	if err != nil {
		return nil, undecodable(text, err)
	}
	cluster, user, err := chooseContext(file, contextName)
	if err != nil {
		return nil, err
	}
	if err := refuseLocalAccess(cluster, user); err != nil {
		return nil, err
	}
	k := &kubeconfig{endpoint: gatewayplan.Cluster{
		Server: strings.TrimRight(strings.TrimSpace(cluster.Server), "/"), ProxyURL: strings.TrimSpace(cluster.ProxyURL),
		CA: cluster.CertificateAuthorityData, ServerName: cluster.TLSServerName, InsecureSkipVerify: cluster.InsecureSkipTLSVerify,
	}}
	if base64.StdEncoding.EncodeToString(k.endpoint.CA) == "DATA+OMITTED" || user.Token == "REDACTED" {
		return nil, errors.New("kubectl has left its data out: add --flatten to `kubectl config view`")
	}
	if !strings.Contains(k.endpoint.Server, "://") {
		k.endpoint.Server = "https://" + k.endpoint.Server
	}
	if k.admin, err = clientConfig(&k.endpoint); err != nil {
		return nil, err
	}
	return k, setCredentials(k.admin, user)
}

var lineInError = regexp.MustCompile(`^(?:error converting YAML to JSON: )?yaml: line (\d+):`)

// undecodable leaves out the decoder's own words, which may quote a token or a key.
func undecodable(text []byte, err error) error {
	cause := "it is not YAML or JSON of a kubeconfig's shape, with each name once"
	switch line := lineInError.FindStringSubmatch(err.Error()); {
	case line != nil:
		cause = "see line " + line[1]
	case !bytes.ContainsRune(text, ':'):
		cause = "it may be encoded in base64 twice"
	case strings.Contains(err.Error(), "illegal base64"):
		cause = "a field that ends in -data is not base64"
	}
	return fmt.Errorf("it does not decode (%s%s): store the output of `kubectl config view --minify --flatten`", cause, yamlhint.For(text))
}

func chooseContext(file *api.Config, name string) (*api.Cluster, *api.AuthInfo, error) {
	names := slices.Sorted(maps.Keys(file.Contexts))
	if name = cmp.Or(name, file.CurrentContext); name == "" && len(names) == 1 {
		name = names[0]
	}
	context := file.Contexts[name]
	switch {
	case len(names) == 0:
		return nil, nil, errors.New("it has no context: store the output of `kubectl config view --minify --flatten`")
	case context == nil:
		return nil, nil, fmt.Errorf("it has no context %q: set spec.kubeconfig.context to one of %q", name, names)
	case file.Clusters[context.Cluster] == nil:
		return nil, nil, fmt.Errorf("context %q names the cluster %q, which is not under clusters: add it", name, context.Cluster)
	case file.AuthInfos[context.AuthInfo] == nil:
		return nil, nil, fmt.Errorf("the user of context %q is not under users: add it", name)
	}
	return file.Clusters[context.Cluster], file.AuthInfos[context.AuthInfo], nil
}

// refuseLocalAccess keeps whoever writes a kubeconfig from acting as the operator.
func refuseLocalAccess(cluster *api.Cluster, user *api.AuthInfo) error {
	const embed = " names a file of the operator's: embed it, as `kubectl config view --minify --flatten` does"
	switch {
	case user.Exec != nil:
		return errors.New("exec would run a program in the operator: give a token or a client certificate")
	case user.AuthProvider != nil:
		return errors.New("auth-provider would use the operator's own identity: give a token or a client certificate")
	case user.TokenFile != "":
		return errors.New("tokenFile names a file of the operator's: give the token itself")
	case user.ClientCertificate != "":
		return errors.New("client-certificate" + embed)
	case user.ClientKey != "":
		return errors.New("client-key" + embed)
	case cluster.CertificateAuthority != "":
		return errors.New("certificate-authority" + embed)
	}
	return nil
}

// clientConfig reaches a server as the gateway does, with no credential yet.
func clientConfig(endpoint *gatewayplan.Cluster) (*rest.Config, error) {
	_, serverErr := endpoint.ServerURL()
	_, tlsErr := endpoint.TLS()
	proxy, proxyErr := endpoint.Proxy()
	if err := cmp.Or(serverErr, tlsErr, proxyErr); err != nil {
		return nil, err
	}
	if endpoint.InsecureSkipVerify && len(endpoint.CA) > 0 {
		return nil, errors.New("it has both certificate-authority-data and insecure-skip-tls-verify: drop one")
	}
	return &rest.Config{
		Host:            endpoint.Server,
		TLSClientConfig: rest.TLSClientConfig{CAData: endpoint.CA, ServerName: endpoint.ServerName, Insecure: endpoint.InsecureSkipVerify},
		UserAgent:       "gleaner-operator", QPS: -1, WarningHandlerWithContext: rest.NoWarnings{},
		// Even for no proxy, or client-go would lend the operator's own, with its password, and share connections.
		Proxy: http.ProxyURL(proxy),
	}, nil
}

func setCredentials(config *rest.Config, user *api.AuthInfo) error {
	config.BearerToken, config.Username, config.Password = strings.TrimSpace(user.Token), user.Username, user.Password
	config.CertData, config.KeyData = user.ClientCertificateData, user.ClientKeyData
	config.Impersonate = rest.ImpersonationConfig{
		UserName: user.Impersonate, UID: user.ImpersonateUID, Groups: user.ImpersonateGroups, Extra: user.ImpersonateUserExtra,
	}
	switch token := config.BearerToken; {
	case !httpguts.ValidHeaderFieldValue(token):
		return errors.New("its token holds a line break: put it on one line")
	case (len(config.CertData) == 0) != (len(config.KeyData) == 0):
		return errors.New("its user has only one of client-certificate-data and client-key-data: give both")
	case token == "" && config.Username == "" && len(config.CertData) == 0:
		return errors.New("its user has no credential: give a token or a client certificate")
	}
	return nil
}
