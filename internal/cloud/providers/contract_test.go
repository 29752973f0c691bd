package providers

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/digitalocean/godo"
	"github.com/hashicorp/go-retryablehttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	cluster  = "prod.example.com"
	secret   = "5ec2e700-0000-4000-8000-000000000000"
	pageSize = 2
)

// vm is one machine, which each stand-in tells of in its cloud's way.
type vm struct {
	n             int
	cluster, role string
	stopped       bool
}

var fleet = []vm{
	{1, cluster, "ControlPlane", false}, {2, cluster, "APIServer", false}, {3, cluster, "Node", false},
	{4, cluster, "", false}, {5, cluster, "Node", true}, {6, "other", "Node", false},
}

func (m vm) name() string { return fmt.Sprint("vm-", m.n) }
func (m vm) ip() string   { return fmt.Sprint("10.0.0.", m.n) }
func (m vm) uuid() string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", m.n) }

func (m vm) state(running, stopped string) string {
	if m.stopped {
		return stopped
	}
	return running
}

// standIn is a cloud's API, and the way to reach it.
type standIn struct {
	providerID func(vm) string
	scope      []string
	serve      func(*http.ServeMux)
	// open replaces Open where that would search for credentials.
	open cloud.Opener
	// extra are the labels that this cloud gives besides the role and the group.
	extra map[string]string
}

// listingsCarry holds the credential and the parameters that each API must be sent.
var listingsCarry = map[string][]string{
	cloud.AWS:          {"Credential=id/", "Filter.1.Name:[tag-key]", "MaxResults:[1000]"},
	cloud.GCE:          {"Bearer " + secret, `filter:[labels.k8s-io-cluster-name = "prod-example-com"]`},
	cloud.Azure:        {"Bearer ", "$expand:[instanceView]", "statusOnly:[true]"},
	cloud.OpenStack:    {"X-Auth-Token:[token]"},
	cloud.Hetzner:      {"Bearer " + secret, "label_selector:[kops.k8s.io/cluster=" + cluster + "]", "per_page:[50]"},
	cloud.DigitalOcean: {"Bearer " + secret, "tag_name:[KubernetesCluster:prod-example-com]", "per_page:[200]"},
	cloud.Scaleway:     {"X-Auth-Token:[" + secret, "tags:[noprefix=kops.k8s.io/cluster=" + cluster + "]", "per_page:[100]"},
	cloud.Linode:       {"Bearer " + secret, `X-Filter:[{"tags":"kops.k8s.io/cluster:` + cluster + `"}]`, "page_size:[500]"},
}

// page gives a page, counted from 1, of the cluster's machines, and the number of the next or 0.
func page(number string) (machines []vm, next int) {
	n, _ := strconv.Atoi(number)
	pages := slices.Collect(slices.Chunk(fleet[:5], pageSize))
	if n = max(n, 1); n < len(pages) {
		next = n + 1
	}
	return pages[n-1], next
}

// api is a running stand-in, and the provider that calls it.
type api struct {
	cloud.Provider
	calls int
	heard sync.Map
	// instead may answer in the stand-in's place. It takes the number of the request, counted from 1.
	instead  atomic.Pointer[func(w http.ResponseWriter, n int) (answered bool)]
	requests atomic.Int64
}

func (a *api) interpose(instead func(http.ResponseWriter, int) bool) {
	a.calls = 0
	a.requests.Store(0)
	a.instead.Store(&instead)
}

func (s standIn) start(t *testing.T, name string) *api {
	a, mux := &api{}, http.NewServeMux()
	s.serve(mux)
	// Azure's SDK sends a token only over TLS.
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if instead := a.instead.Load(); instead != nil && (*instead)(w, int(a.requests.Add(1))) {
			return
		}
		assert.NoError(t, r.ParseForm())
		a.heard.Store(fmt.Sprint(r.Form, r.Header), true)
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	for _, variable := range []string{"HCLOUD_TOKEN", "DIGITALOCEAN_ACCESS_TOKEN", "LINODE_TOKEN", "SCW_SECRET_KEY", "OS_PASSWORD"} {
		t.Setenv(variable, secret)
	}
	for variable, value := range map[string]string{
		"SCW_ACCESS_KEY": "SCW00000000000000000", "OS_USERID": "u", "OS_PROJECT_ID": "p", "OS_AUTH_URL": server.URL + "/v3",
	} {
		t.Setenv(variable, value)
	}
	config := cloud.Config{Provider: name, Cluster: cluster, Scope: s.scope, Endpoint: server.URL}
	config.HTTP = cloud.NewHTTPClient(server.Client().Transport, func() { a.calls++ })
	config.HTTP.Transport.(*retryablehttp.RoundTripper).Client.RetryWaitMin = time.Millisecond
	open := Open
	if s.open != nil {
		open = s.open
	}
	provider, err := open(t.Context(), config)
	require.NoError(t, err)
	a.Provider = provider
	return a
}

func onEveryCloud(t *testing.T, test func(t *testing.T, name string, a *api)) {
	require.Len(t, standIns, len(cloud.Names)-2, "all but Machines and the inventory")
	for name, s := range standIns {
		t.Run(name, func(t *testing.T) { test(t, name, s.start(t, name)) })
	}
}

func TestEveryCloudKeepsTheLabelContract(t *testing.T) {
	onEveryCloud(t, func(t *testing.T, name string, a *api) {
		s := standIns[name]
		listed, err := a.List(t.Context())
		require.NoError(t, err)
		require.Len(t, listed, 5)
		var requests []string
		for request := range a.heard.Range {
			requests = append(requests, request.(string))
		}
		for _, want := range listingsCarry[name] {
			assert.Contains(t, strings.Join(requests, "\n"), want)
		}
		for _, m := range append(slices.Clone(fleet), vm{n: 7}) {
			id, err := a.ID("", s.providerID(m))
			require.NoError(t, err)
			got, err := a.Get(t.Context(), id)
			if m.cluster == "" {
				require.ErrorIs(t, err, cloud.ErrNotFound)
				continue
			}
			require.NoError(t, err)
			assert.Equal(t, id, got.ID)
			s.check(t, m, got)
			assert.Equal(t, m.cluster == cluster, slices.ContainsFunc(listed, func(i cloud.Instance) bool { return assert.ObjectsAreEqual(i, got) }))
		}

		_, err = a.ID("", "")
		require.ErrorIs(t, err, cloud.ErrNoProviderID)
		for _, bad := range []string{"other://1", s.providerID(fleet[0]) + "/../x", s.providerID(fleet[0]) + "?x=*"} {
			_, err = a.ID("", bad)
			require.Error(t, err, bad)
		}
	})
}

func (s standIn) check(t *testing.T, m vm, got cloud.Instance) {
	switch {
	case m.cluster != cluster:
		assert.Equal(t, cloud.Foreign, got.State)
	case m.stopped:
		assert.Equal(t, cloud.Stopped, got.State)
	default:
		want := map[string]string{cloud.GroupLabel: "pool"}
		if role, ok := map[string]string{"ControlPlane": cloud.RoleControlPlane, "APIServer": cloud.RoleAPIServer, "Node": cloud.RoleNode}[m.role]; ok {
			want[role] = ""
		}
		for key, value := range s.extra {
			want[key] = value
		}
		assert.Equal(t, cloud.Alive, got.State)
		assert.Equal(t, want, got.Labels)
		assert.Contains(t, got.Names, m.name())
		assert.Equal(t, []netip.Addr{netip.MustParseAddr(m.ip())}, got.Addresses)
	}
}

func TestGCERoleTagsOfLongNamesAreKOpsOwn(t *testing.T) {
	long := dashed("minimal-gce-with-a-very-very-very-very-very-long-name.example.com")
	assert.Equal(t, "minimal-gce-with-a-very-very-v-96dqvi-k8s-io-role-control-plane", gceRoleTag(long, "control-plane"))
}

func TestGCEBelievesOnlyAGroupsOwnListOfMembers(t *testing.T) {
	mux := http.NewServeMux()
	serveGCE(mux)
	answer(mux, "GET /projects/proj/zones/z-a/instances/forger", func(*http.Request) string {
		return `{"id":"9","name":"forger","status":"RUNNING","labels":{"k8s-io-cluster-name":"prod-example-com"},
			"metadata":{"items":[{"key":"created-by","value":"projects/1/zones/z-a/instanceGroupManagers/g"}]}}`
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	p, err := standIns[cloud.GCE].open(t.Context(), cloud.Config{Cluster: cluster, Scope: []string{"proj"}, Endpoint: server.URL, HTTP: server.Client()})
	require.NoError(t, err)
	got, err := p.Get(t.Context(), "z-a/forger")
	require.NoError(t, err)
	assert.Equal(t, cloud.Unproven, got.State)
}

func TestOpenStackKeysKeepTheirUnderscores(t *testing.T) {
	for stored, want := range map[string][]string{
		"team": {"team"}, "team_name": {"team/name", "team_name"}, "example.com_my_key": {"example.com/my_key"}, "Team_a": {"Team_a"},
	} {
		assert.Equal(t, want, openStackLabelKeys(stored))
	}
}

func TestOpenStackFindsItsRegionInTheCatalogue(t *testing.T) {
	s := standIns[cloud.OpenStack]
	s.open = func(ctx context.Context, c cloud.Config) (cloud.Provider, error) {
		c.Endpoint = "" // The catalogue names only the stand-in.
		return Open(ctx, c)
	}
	a := s.start(t, cloud.OpenStack)
	listed, err := a.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, listed, 5)
	for region, ours := range map[string]bool{"": true, "/": true, "One/": true, "Two/": false} {
		_, err := a.ID("", "openstack://"+region+fleet[0].uuid())
		assert.Equal(t, ours, err == nil, region)
	}
}

func TestADropletsRoleTagOutranksItsMasterTag(t *testing.T) {
	for tags, want := range map[string]map[string]string{
		"KubernetesCluster-Master:c":                         {cloud.RoleControlPlane: ""},
		"KubernetesCluster-Master:c kops-instance-role:Node": {cloud.RoleNode: ""},
		"KubernetesCluster-Master:other":                     nil,
	} {
		assert.Equal(t, want, (&digitalOceanProvider{cluster: "c"}).instance(godo.Droplet{Tags: strings.Fields(tags)}).Labels, tags)
	}
}

func TestEC2InstancesWithoutADNSNameBearTheOneThatKOpsMakes(t *testing.T) {
	for region, want := range map[string]string{"us-east-1": "ip-10-0-0-1.ec2.internal", "eu-west-1": "ip-10-0-0-1.eu-west-1.compute.internal"} {
		p, err := standIns[cloud.AWS].open(t.Context(), cloud.Config{Scope: []string{region}, HTTP: &http.Client{}})
		require.NoError(t, err)
		assert.Contains(t, p.(*awsProvider).instance(ec2types.Instance{PrivateIpAddress: new("10.0.0.1")}).Names, want)
	}
}

func TestAzureRefusesAnotherSubscriptionOrGroup(t *testing.T) {
	p, err := standIns[cloud.Azure].open(t.Context(), cloud.Config{Scope: []string{"0a/RG"}, Endpoint: "https://127.0.0.1"})
	require.NoError(t, err)
	for place, ours := range map[string]bool{"0A/resourceGroups/rg": true, "0b/resourceGroups/rg": false, "0a/resourceGroups/other": false} {
		_, err := p.ID("", "azure:///subscriptions/"+place+"/providers/Microsoft.Compute/virtualMachines/vm")
		assert.Equal(t, ours, err == nil, place)
	}
}

func TestAMalformedScalewayKeyIsNotQuoted(t *testing.T) {
	t.Setenv("SCW_ACCESS_KEY", "SCW00000000000000000")
	t.Setenv("SCW_SECRET_KEY", secret+"x")
	_, err := Open(t.Context(), cloud.Config{Provider: cloud.Scaleway})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), secret)
}
