// Command dns resolves SERVICE.NAMESPACE.svc.cluster.local to a cluster IP in the sealed cluster.
// It knows no other names and forwards nothing.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/miekg/dns"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

var serviceName = regexp.MustCompile(`^([^.]+)\.([^.]+)\.svc\.cluster\.local\.$`)

func main() {
	address := flag.String("listen", "", "UDP `address` to serve on.")
	flag.Parse()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	config.QPS = -1
	log.Fatal(dns.ListenAndServe(*address, "udp", resolver{corev1client.NewForConfigOrDie(config)}))
}

type resolver struct {
	corev1client.ServicesGetter
}

func (r resolver) ServeDNS(w dns.ResponseWriter, request *dns.Msg) {
	reply := new(dns.Msg).SetReply(request)
	reply.Authoritative = true
	reply.Answer, reply.Rcode = r.answer(request.Question[0]) // The server admits only requests of one question.
	if err := w.WriteMsg(reply); err != nil {
		log.Print(err)
	}
}

func (r resolver) answer(question dns.Question) (records []dns.RR, code int) {
	parts := serviceName.FindStringSubmatch(strings.ToLower(question.Name))
	if parts == nil {
		return nil, dns.RcodeNameError
	}
	service, err := r.Services(parts[2]).Get(context.Background(), parts[1], metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, dns.RcodeNameError
	}
	if err != nil {
		log.Print(err)
		return nil, dns.RcodeServerFailure
	}
	if ip := net.ParseIP(service.Spec.ClusterIP); ip != nil && question.Qtype == dns.TypeA {
		records = append(records, &dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: ip})
	}
	return records, dns.RcodeSuccess
}
