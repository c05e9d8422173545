import { setCurrentDetails } from '@temporalio/workflow';
import { reportMarkdown, type Report } from '../../domain/queen/report.js';
import { home } from '../activities.js';

/** One tick of the project's schedule. It calls no model. */
export async function queenReport(): Promise<Report> {
  await home.repairDrift();
  const report = await home.makeReport();
  setCurrentDetails(reportMarkdown(report));
  return report;
}
