"""Resolves Kubernetes' selectors and routes across all sources, to find what is exposed and governed."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from decisis.records.system.graph import Evidence, Policy, Resource, Selector, selects
from decisis.records.system.shares import IN_NAMESPACE, NAMESPACE_LABEL, Attachment, Link, Name, Route, Share
from decisis.system.watch import reach
from decisis.system.watch.directory import Directory, unknown_id


class Cluster:
    """The Services, routes and policies of all sources, to be matched with the workloads that they select."""

    def __init__(self, share: Share, resources: dict[str, Resource], directory: Directory) -> None:
        """Take `share`, which is all sources' shares together. `link` changes the other two in place."""
        self._share, self._resources, self._directory = share, resources, directory
        self._links: list[Link] = []
        # The workloads behind each Service.
        self._fronted: dict[str, list[str]] = {}
        # The workloads that carry each label. The empty label lists them all.
        self._pods: dict[tuple[str, str], list[str]] = defaultdict(list)

    def link(self) -> list[Link]:
        """Return the `exposes` and `governed_by` links that selectors and routes give.

        It also sets each workload's exposure, isolation and aliases, and adds the Services to the directory.
        """
        for each in [each for each in self._resources.values() if "identity" in each.attributes]:
            self._resources[each.id] = each = replace(
                each, labels=each.labels | self._namespace_labels(each.namespace)
            )
            for label in (*each.labels.items(), ("", "")):
                self._pods[label].append(each.id)
        self._link_services()
        for route in self._share.routes:
            self._link_route(route)
        self._link_policies()
        return self._links

    def _namespace_labels(self, namespace: str) -> dict[str, str]:
        own = self._share.namespaces.get(namespace, {})
        return {NAMESPACE_LABEL + key: value for key, value in own.items()} | {IN_NAMESPACE: namespace}

    def _selected(self, selector: Selector) -> list[str]:
        """Return the workloads that a selector matches, testing only those with its rarest label."""
        needed = [
            (each.key, each.values[0]) for each in selector if len(each.values) == 1 and not each.negated
        ]
        fewest = min((self._pods.get(label, []) for label in (*needed, ("", ""))), key=len)
        return [each for each in fewest if selects(selector, self._resources[each].labels)]

    def _link_services(self) -> None:
        for service in self._share.services:
            own = self._resources[service.id]
            pods = self._fronted[service.id] = self._selected(service.selector) if service.selector else []
            self._directory.add("service", own.name, own.namespace, pods)
            self._relate(own, "exposes", pods)
            for way in own.exposure:
                self._expose(pods, way, own)
            for pod in (self._resources[each] for each in pods):
                self._resources[pod.id] = replace(pod, aliases=tuple(sorted({*pod.aliases, own.name})))
        for service in (each for each in self._share.services if each.external_name):
            own = self._resources[service.id]
            target = Name(service.external_name, "host", own.namespace)
            self._links.append(Link(Name(own.id), "exposes", target, own.evidence[0]))
            self._directory.add(
                "service", own.name, own.namespace, self._directory.resolve(target) or [unknown_id(target)]
            )

    def _link_route(self, route: Route) -> None:
        own = self._resources[route.id]
        attached = [each.gateway for each in route.gateways if self._gateway_accepts(each, own.namespace)]
        for gateway in filter(None, map(self._resources.get, attached)):
            self._relate(gateway, "exposes", [own.id])
        # A gateway that no source shows usually belongs to the platform team, and is public.
        public = route.public or any(
            each not in self._resources or self._resources[each].public for each in attached
        )
        backends = [each for each in route.backends if each in self._fronted and self._may_send(route, each)]
        self._relate(own, "exposes", backends)
        if public:
            self._resources[own.id] = replace(own, public=True)
            pods = [pod for each in backends for pod in self._fronted[each]]
            self._expose(pods, f"{own.attributes['type']} {own.name}", own)

    def _gateway_accepts(self, attachment: Attachment, namespace: str) -> bool:
        """Return whether a gateway takes routes from a namespace. One with no known listeners takes all."""
        listeners = [each for each in self._share.listeners if each.gateway == attachment.gateway]
        wanted = [each for each in listeners if attachment.listener in ("", each.name)]
        return not listeners or any(
            selects(each.namespaces, self._namespace_labels(namespace)) for each in wanted
        )

    def _may_send(self, route: Route, backend: str) -> bool:
        """Return whether a route may use a Service, which in another namespace can need a grant."""
        home, service = self._resources[route.id].namespace, self._resources[backend]
        grants = (each for each in self._share.grants if (each.from_, each.to) == (home, service.namespace))
        return (
            not route.needs_grants
            or home == service.namespace
            or any(g.service in ("", service.name) for g in grants)
        )

    def _link_policies(self) -> None:
        governing: dict[str, list[Policy]] = defaultdict(list)
        for own in list(self._resources.values()):
            for pod in self._selected(own.policy.selector) if own.policy else ():
                governing[pod] += filter(None, [own.policy])
                self._links.append(Link(Name(pod), "governed_by", Name(own.id), own.evidence[0]))
        for pod, policies in governing.items():
            workload = self._resources[pod]
            self._resources[pod] = replace(
                workload, isolation=tuple(sorted(reach.isolation(workload, policies)))
            )

    def _relate(self, own: Resource, kind: str, others: Iterable[str]) -> None:
        self._links += [Link(Name(own.id), kind, Name(other), own.evidence[0]) for other in others]

    def _expose(self, pods: Iterable[str], way: str, by: Resource) -> None:
        """Mark workloads as public through `way`, with the evidence of the resource that exposes them."""
        place: Evidence = replace(by.evidence[0], says=way)
        for pod in (self._resources[each] for each in dict.fromkeys(pods)):
            ways = tuple(sorted({*pod.exposure, way}))
            self._resources[pod.id] = replace(
                pod, public=True, exposure=ways, evidence=(*pod.evidence, place)
            )
