package providers

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	azfake "github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"golang.org/x/oauth2"

	"gleaner.dev/gleaner/internal/cloud"
)

var f = fmt.Sprintf

var custom = map[string]string{"example.com/my_key": "v"}

var standIns = map[string]standIn{
	cloud.AWS: {
		providerID: func(m vm) string { return f("aws:///eu-west-1a/i-%08d", m.n) }, scope: []string{"eu-west-1"}, serve: serveEC2,
		extra: map[string]string{"example.com/my_key": "v", "node-role.kubernetes.io/spot-worker": "true"},
		open: func(_ context.Context, c cloud.Config) (cloud.Provider, error) {
			return newAWS(c, aws.Config{Credentials: credentials.NewStaticCredentialsProvider("id", secret, "")})
		},
	},
	cloud.GCE: {
		providerID: func(m vm) string { return "gce://proj/z-a/" + m.name() }, scope: []string{"proj"}, serve: serveGCE,
		open: func(ctx context.Context, c cloud.Config) (cloud.Provider, error) {
			return newGCE(ctx, c, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: secret}))
		},
	},
	cloud.Azure: {
		providerID: func(m vm) string { return "azure://" + azureID(m) }, scope: []string{"0a/RG"}, serve: serveAzure,
		extra: map[string]string{"example.com/my_key": "v", clusterTag: cluster},
		open: func(_ context.Context, c cloud.Config) (cloud.Provider, error) {
			return newAzure(c, &azfake.TokenCredential{})
		},
	},
	cloud.OpenStack:    {providerID: func(m vm) string { return "openstack://One/" + m.uuid() }, scope: []string{"One"}, serve: serveNova, extra: custom},
	cloud.Hetzner:      {providerID: func(m vm) string { return f("hcloud://%d", m.n) }, serve: serveHetzner, extra: custom},
	cloud.DigitalOcean: {providerID: func(m vm) string { return f("digitalocean://%d", m.n) }, serve: serveDroplets},
	cloud.Scaleway:     {providerID: func(m vm) string { return "scaleway://instance/fr-par-1/" + m.uuid() }, scope: []string{"fr-par-1"}, serve: serveScaleway},
	cloud.Linode: {
		providerID: func(m vm) string { return f("linode://%d", m.n) }, serve: serveLinode, extra: map[string]string{clusterTag: cluster, groupTag: "pool"},
	},
}

func answer(mux *http.ServeMux, pattern string, body func(*http.Request) string) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, body(r)) })
}

// servePages serves a listing. Its envelope takes the items and what link says of the next page.
func servePages(mux *http.ServeMux, pattern, parameter, envelope string, show func(vm) string, link func(base string, next int) string) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		machines, next := page(r.FormValue(parameter))
		more := ""
		if next > 0 && link != nil {
			more = link("https://"+r.Host+r.URL.Path, next)
		}
		w.Header().Set("X-Total-Count", "5")
		fmt.Fprintf(w, envelope, each(machines, ",", show), more)
	})
}

// serveOne serves each machine at its path, and the cloud's own error for the one that does not exist.
func serveOne(mux *http.ServeMux, path func(vm) string, envelope, missing string, show func(vm) string) {
	for _, m := range fleet {
		answer(mux, "GET "+path(m), func(*http.Request) string { return f(envelope, show(m)) })
	}
	mux.HandleFunc("GET "+path(vm{n: 7}), func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, missing)
	})
}

func each(machines []vm, separator string, show func(vm) string) string {
	var items []string
	for _, m := range machines {
		items = append(items, show(m))
	}
	return strings.Join(items, separator)
}

func lowerRole(m vm) string { return strings.ToLower(strings.Replace(m.role, "lP", "l-p", 1)) }

func serveEC2(mux *http.ServeMux) {
	answer(mux, "POST /", func(r *http.Request) string {
		machines, next := page(r.FormValue("NextToken"))
		if r.FormValue("Filter.1.Value.1") != "kubernetes.io/cluster/"+cluster {
			machines, next = nil, 0
		}
		for _, m := range fleet {
			if r.FormValue("Filter.1.Name") == "instance-id" && r.FormValue("Filter.1.Value.1") == f("i-%08d", m.n) {
				machines = []vm{m}
			}
		}
		tag := func(key, value string) string { return f("<item><key>%s</key><value>%s</value></item>", key, value) }
		return f("<DescribeInstancesResponse><reservationSet><item><instancesSet>%s</instancesSet></item></reservationSet>"+
			"<nextToken>%s</nextToken></DescribeInstancesResponse>", each(machines, "", func(m vm) string {
			return f(`<item><instanceId>i-%08d</instanceId><instanceState><name>%s</name></instanceState><instanceLifecycle>spot</instanceLifecycle>
				<privateDnsName>%s.ec2.internal</privateDnsName><privateIpAddress>%s</privateIpAddress><tagSet>%s</tagSet></item>`,
				m.n, m.state("running", "stopped"), m.name(), m.ip(), tag("kubernetes.io/cluster/"+m.cluster, "owned")+tag("k8s.io/role/"+lowerRole(m), "1")+
					tag(cloud.GroupLabel, "pool")+tag("k8s.io/cluster-autoscaler/node-template/label/example.com/my_key", "v"))
		}), strings.TrimPrefix(f("%d", next), "0"))
	})
}

// serveGCE has odd machines in a zonal group and even ones in a regional one. One has no tags at all.
func serveGCE(mux *http.ServeMux) {
	groups := []string{"regions/z/instanceGroupManagers/g", "zones/z-a/instanceGroupManagers/g"}
	templates := []string{"regions/z/instanceTemplates/t", "global/instanceTemplates/t"}
	show := func(m vm) string {
		tags := ""
		if m.role != "" {
			tags = f(`"tags":{"items":["prod-example-com-k8s-io-role-%s"]},`, lowerRole(m))
		}
		return f(`{"id":"%d","name":%q,"zone":"projects/proj/zones/z-a","status":%q,"labels":{"k8s-io-cluster-name":%q},%s
			"networkInterfaces":[{"networkIP":%q}],"metadata":{"items":[{"key":"created-by","value":"projects/1/%s"}]}}`,
			m.n, m.name(), m.state("RUNNING", "TERMINATED"), dashed(m.cluster), tags, m.ip(), groups[m.n%2])
	}
	servePages(mux, "GET /projects/proj/aggregated/instances", "pageToken", `{"items":{"zones/z-a":{"instances":[%s]}}%s}`, show,
		func(_ string, next int) string { return f(`,"nextPageToken":"%d"`, next) })
	serveOne(mux, func(m vm) string { return "/projects/proj/zones/z-a/instances/" + m.name() }, "%s", `{"error":{"code":404}}`, show)
	for i, group := range groups {
		answer(mux, "POST /projects/proj/"+group+"/listManagedInstances", func(*http.Request) string {
			return f(`{"managedInstances":[%s]}`, each([]vm{fleet[1-i], fleet[3-i]}, ",", func(m vm) string {
				return f(`{"id":"%d","version":{"instanceTemplate":"projects/proj/%s"}}`, m.n, templates[i])
			}))
		})
		answer(mux, "GET /projects/proj/"+templates[i], func(*http.Request) string {
			return `{"properties":{"metadata":{"items":[{"key":"kops-k8s-io-instance-group-name","value":"pool"}]}}}`
		})
	}
}

const azureCompute = "/subscriptions/0a/resourceGroups/rg/providers/Microsoft.Compute"

// azureID puts the first machine outside the scale set.
func azureID(m vm) string {
	if m.n == 1 {
		return azureCompute + "/virtualMachines/" + m.name()
	}
	return f("%s/virtualMachineScaleSets/pool/virtualMachines/%d", azureCompute, m.n)
}

func serveAzure(mux *http.ServeMux) {
	view := func(m vm) string {
		return f(`"instanceView":{"statuses":[{"code":"PowerState/%s"}]}`, m.state("running", "deallocated"))
	}
	showWith := func(m vm, more string) string {
		return f(`{"id":%q,"properties":{"osProfile":{"computerName":%q}%s},"tags":{"KubernetesCluster":%q,"k8s.io_role_%s":"1",
			"kops.k8s.io_instancegroup":"pool","k8s.io_cluster_node-template_label_0":"example.com/my_key=v"}}`,
			azureID(m), strings.ToUpper(m.name()), more, m.cluster, lowerRole(m))
	}
	show := func(m vm) string { return showWith(m, ","+view(m)) }
	for path, body := range map[string]string{
		azureCompute + "/virtualMachineScaleSets":                       f(`{"name":"pool","tags":{"KubernetesCluster":%q}},{"name":"other"}`, cluster),
		azureCompute + "/virtualMachines":                               showWith(fleet[0], ""),
		"/subscriptions/0a/providers/Microsoft.Compute/virtualMachines": f(`{"id":%q,"properties":{%s}}`, strings.ToUpper(azureID(fleet[0])), view(fleet[0])),
	} {
		answer(mux, "GET "+path, func(*http.Request) string { return f(`{"value":[%s]}`, body) })
	}
	answer(mux, "GET "+azureCompute+"/virtualMachineScaleSets/pool/virtualMachines", func(r *http.Request) string {
		if r.FormValue("$skiptoken") != "" {
			return f(`{"value":[%s]}`, each(fleet[3:5], ",", show))
		}
		return f(`{"value":[%s],"nextLink":"https://%s%s?$skiptoken=2"}`, each(fleet[1:3], ",", show), r.Host, r.URL.Path)
	})
	serveCards := func(path string, machines ...vm) {
		answer(mux, "GET "+path+"/networkInterfaces", func(*http.Request) string {
			return f(`{"value":[%s]}`, each(machines, ",", func(m vm) string {
				return f(`{"properties":{"virtualMachine":{"id":%q},"ipConfigurations":[{"properties":{"privateIPAddress":%q}}]}}`, azureID(m), m.ip())
			}))
		})
	}
	set := strings.Replace(azureCompute, "Microsoft", "microsoft", 1) + "/virtualMachineScaleSets/pool" // As the SDK spells it here.
	serveCards(strings.Replace(azureCompute, "Compute", "Network", 1), fleet[0])
	serveCards(set, fleet[1:5]...)
	for _, m := range fleet[1:] {
		serveCards(f("%s/virtualMachines/%d", set, m.n), m)
	}
	serveOne(mux, azureID, "%s", `{"error":{"code":"NotFound"}}`, show)
}

func serveNova(mux *http.ServeMux) {
	mux.HandleFunc("POST /v3/auth/tokens", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Subject-Token", "token")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"token":{"catalog":[{"type":"compute","endpoints":[{"interface":"public","region":"Two","url":"https://%[1]s/two/"},
			{"interface":"public","region":"One","url":"https://%[1]s/"}]}]}}`, r.Host)
	})
	answer(mux, "GET /{$}", func(*http.Request) string {
		return `{"versions":[{"id":"v2.1","status":"CURRENT","min_version":"2.1","version":"2.96"}]}`
	})
	show := func(m vm) string {
		return f(`{"id":%q,"name":%q,"status":%q,"addresses":{"net":[{"addr":%q}]},"metadata":{"k8s":%q,"KopsRole":%q,"KopsInstanceGroup":"pool",
			"k8s.io_cluster-autoscaler_node-template_label_example.com_my_key":"v"}}`, m.uuid(), m.name(), m.state("ACTIVE", "SHUTOFF"), m.ip(), m.cluster, m.role)
	}
	servePages(mux, "GET /servers/detail", "marker", `{"servers":[%s]%s}`, show,
		func(base string, next int) string {
			return f(`,"servers_links":[{"rel":"next","href":"%s?marker=%d"}]`, base, next)
		})
	serveOne(mux, func(m vm) string { return "/servers/" + m.uuid() }, `{"server":%s}`, `{"itemNotFound":{"code":404}}`, show)
}

func serveHetzner(mux *http.ServeMux) {
	show := func(m vm) string {
		return f(`{"id":%d,"name":%q,"status":%q,"private_net":[{"ip":%q}],"labels":{"kops.k8s.io/cluster":%q,"kops.k8s.io/instance-role":%q,
			"kops.k8s.io/instance-group":"pool","node-label.kops.k8s.io.example.com/my_key":"v"}}`, m.n, m.name(), m.state("running", "off"), m.ip(), m.cluster, m.role)
	}
	servePages(mux, "GET /servers", "page", `{"servers":[%s],"meta":{"pagination":{%s}}}`, show, func(_ string, next int) string { return f(`"next_page":%d`, next) })
	serveOne(mux, func(m vm) string { return f("/servers/%d", m.n) }, `{"server":%s}`, `{"error":{"code":"not_found","message":"not found"}}`, show)
}

func serveDroplets(mux *http.ServeMux) {
	show := func(m vm) string {
		role := ""
		if m.role != "" {
			role = f(`,"kops-instance-role:%s"`, m.role)
		}
		return f(`{"id":%d,"name":%q,"status":%q,"networks":{"v4":[{"ip_address":%q,"type":"private"}]},"tags":["KubernetesCluster:%s","kops-instancegroup:pool"%s]}`,
			m.n, m.name(), m.state("active", "off"), m.ip(), dashed(m.cluster), role)
	}
	servePages(mux, "GET /v2/droplets", "page", `{"droplets":[%s],"links":{%s}}`, show,
		func(base string, next int) string { return f(`"pages":{"next":"%s?page=%d"}`, base, next) })
	serveOne(mux, func(m vm) string { return f("/v2/droplets/%d", m.n) }, `{"droplet":%s}`, `{"id":"not_found","message":"not found"}`, show)
}

func serveScaleway(mux *http.ServeMux) {
	const servers = "/instance/v1/zones/fr-par-1/servers"
	show := func(m vm) string {
		return f(`{"id":%q,"zone":"fr-par-1","name":%q,"state":%q,"public_ips":[{"address":%q}],"tags":["noprefix=kops.k8s.io/cluster=%s",
			"noprefix=kops.k8s.io/role=%s","noprefix=kops.k8s.io/instance-group=pool"]}`, m.uuid(), m.name(), m.state("running", "stopped"), m.ip(), m.cluster, m.role)
	}
	answer(mux, "GET /metadata", func(*http.Request) string { return `{"platform":"external","partition":"scw","domain":"scw.eu"}` })
	servePages(mux, "GET "+servers, "page", `{"servers":[%s]%s}`, show, nil)
	serveOne(mux, func(m vm) string { return servers + "/" + m.uuid() }, `{"server":%s}`, `{"type":"not_found","resource":"instance_server"}`, show)
}

func serveLinode(mux *http.ServeMux) {
	show := func(m vm) string {
		return f(`{"id":%d,"label":%q,"status":%q,"ipv4":[%q],"tags":["kops.k8s.io/cluster:%s","kops.k8s.io/instance-role:%s",
			"kops.k8s.io/instance-group:pool","kops.k8s.io/instance-userdata:-x"]}`, m.n, m.name(), m.state("running", "offline"), m.ip(), m.cluster, m.role)
	}
	servePages(mux, "GET /v4/linode/instances", "page", `{"data":[%s],"pages":3,"results":5%s}`, show, nil)
	serveOne(mux, func(m vm) string { return f("/v4/linode/instances/%d", m.n) }, "%s", `{"errors":[{"reason":"Not found"}]}`, show)
}
