import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '#shared/errors';
import type { ClusterPlace } from '../backend';
import { EngineTrouble } from '../errors';

/** A cluster, the credentials for it, and the namespace to use there. */
export interface Target extends ClusterPlace {
  config: KubeConfig;
  server: string;
  /** To follow "from". */
  source: string;
}

function read(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    if (readFileSync(file, 'utf8').trim()) config.loadFromFile(file);
    return config;
  } catch (error) {
    // After its first line, a YAML error quotes the file, which holds credentials.
    const [reason] = messageOf(error).split('\n');
    throw new EngineTrouble(
      'give_up',
      `${file} cannot be read as a kubeconfig: ${reason}. Correct it, or set KUBECONFIG to another file.`,
    );
  }
}

/**
 * Reads the files as kubectl does: those that are missing or empty are skipped, and the first to name a thing wins.
 * The client's own search lets the last win, and with no file it settles for localhost.
 */
export function findTarget(wanted: Partial<ClusterPlace>, env: NodeJS.ProcessEnv): Target {
  const source = env.KUBECONFIG ? 'KUBECONFIG' : '~/.kube/config';
  const files = (env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const parts = files.filter((file) => existsSync(file)).map(read);
  if (parts.length === 0) {
    throw new EngineTrouble(
      'give_up',
      `There is no kubeconfig at ${files.join(' or ')}. Set KUBECONFIG to your cluster's file, or use the Docker engine.`,
    );
  }
  const context = wanted.context || parts.find((part) => part.currentContext)?.currentContext || '';
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: context,
  });
  const server = config.getCurrentCluster()?.server;
  if (!server) {
    throw new EngineTrouble(
      'give_up',
      wanted.context
        ? `${source} has no context named ${context}. Set KUBECONFIG to a file that has it.`
        : `${source} has no current context with a cluster. Choose one with: kubectl config use-context NAME`,
    );
  }
  const namespace = wanted.namespace || config.getContextObject(context)?.namespace || 'default';
  return { config, server, source, context, namespace };
}
